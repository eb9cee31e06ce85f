"""Ops that hold regions: branches, loops and calls."""

MACS = 0  # unless a module or a binding says otherwise
