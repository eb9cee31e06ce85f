"""Ops of object detectors: boxes, anchors, proposals and regions of interest."""

MACS = 0  # unless a module or a binding says otherwise
