"""Ops that rescale a tensor by its own statistics."""
