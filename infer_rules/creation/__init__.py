"""Ops that make a tensor from numbers and sizes."""

MACS = 0  # unless a module or a binding says otherwise
