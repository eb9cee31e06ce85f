"""Ops of object detectors: boxes, anchors, proposals and regions of interest."""
