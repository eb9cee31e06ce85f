"""Ops that find, sort or count elements, and the metrics built on them."""
