"""Ops that move values around: packing, copying, debugging and communication."""
