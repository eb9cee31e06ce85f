"""Ops that slide a window over an image: convolutions, pooling and their inverses."""
