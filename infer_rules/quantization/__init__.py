"""Quantising, dequantising, and computing on quantised tensors."""
