"""The rewrites that let TVM compile a model once for all its valid sizes."""
