"""What `eval` does: a model's shapes, memory and compute at given sizes."""
