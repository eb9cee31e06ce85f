"""Ops that reduce or scan along axes."""

MACS = 0  # unless a module or a binding says otherwise
