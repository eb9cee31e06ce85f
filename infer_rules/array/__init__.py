"""Paddle's tensor arrays, and ONNX's sequences and optionals."""
