"""Ops that draw random numbers."""

MACS = 0  # unless a module or a binding says otherwise
