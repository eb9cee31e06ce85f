"""What `diff` does: it proves that two models take and give the same shapes, or refutes that."""
