"""Ops that move, repeat or drop elements, and compute none."""

MACS = 0  # unless a module or a binding says otherwise
