"""Ops that move values around: packing, copying, debugging and communication."""

MACS = 0  # unless a module or a binding says otherwise
