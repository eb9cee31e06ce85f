"""Ops that work element by element, and the arithmetic that follows their contents."""
