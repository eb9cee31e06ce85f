"""Optimisers, gradients and loss scaling."""
