"""Ops that move, repeat or drop elements, and compute none."""
