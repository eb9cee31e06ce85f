"""Ops that an optimiser makes by fusing several plain ones."""
