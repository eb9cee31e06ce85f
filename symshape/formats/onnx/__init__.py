"""Everything that is particular to ONNX files and to onnxruntime."""
