"""Plumbing that knows nothing of models: files, text, progress and the garbage collector."""
