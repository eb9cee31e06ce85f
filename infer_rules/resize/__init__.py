"""Ops that sample an image on a new grid, and ops that decode one."""
