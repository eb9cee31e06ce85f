"""Paddle's tensor arrays, and ONNX's sequences and optionals."""

MACS = 0  # unless a module or a binding says otherwise
