"""Answers and contracts as JSON data and as tables, and the report that `infer` gives."""
