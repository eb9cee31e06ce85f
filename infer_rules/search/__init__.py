"""Ops that find, sort or count elements, and the metrics built on them."""

MACS = 0  # unless a module or a binding says otherwise
