"""Ops that sample an image on a new grid, and ops that decode one."""

MACS = 0  # unless a module or a binding says otherwise
