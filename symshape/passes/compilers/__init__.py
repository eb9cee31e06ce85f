"""The rewrites that let a compiler build an ONNX model once for all its valid sizes.

`tvm` and `iree` each list what their compiler fails on, and pick a rewrite for it from the others.
"""
