"""Ops that hold regions: branches, loops and calls."""
