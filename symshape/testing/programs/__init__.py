"""Whole random programs, and checking them against their runtimes."""
