"""Ops that read or write the elements at given positions."""
