"""Ops that read or write the elements at given positions."""

MACS = 0  # unless a module or a binding says otherwise
