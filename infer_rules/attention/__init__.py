"""Attention, its caches, and rotary position embeddings."""
