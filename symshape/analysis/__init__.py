"""Inference over whole programs."""
