"""Ops that rescale a tensor by its own statistics."""

MACS = 0  # unless a module or a binding says otherwise
