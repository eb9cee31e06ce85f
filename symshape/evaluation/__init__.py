"""What `eval` does: a model's shapes and memory at given sizes."""
