"""Ops on sequences of steps or tags."""
