"""Products of matrices, and their factors and solutions."""
