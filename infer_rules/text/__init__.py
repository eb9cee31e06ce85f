"""Ops on strings and tokens."""

MACS = 0  # unless a module or a binding says otherwise
