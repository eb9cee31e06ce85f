"""Rewrite the index of which module holds which op's rule."""

from infer_rules.core.registry import INDEX_FILE, index_text

INDEX_FILE.write_text(index_text())
