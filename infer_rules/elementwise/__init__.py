"""Ops that work element by element, and the arithmetic that follows their contents."""

MACS = 0  # unless a module or a binding says otherwise
