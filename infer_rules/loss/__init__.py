"""Losses."""

MACS = 0  # unless a module or a binding says otherwise
