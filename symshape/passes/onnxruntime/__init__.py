"""The rewrites that rely on how onnxruntime reads particular ops."""
