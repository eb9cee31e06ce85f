"""Ops that make a tensor from numbers and sizes."""
