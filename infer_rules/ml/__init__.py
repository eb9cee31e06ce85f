"""The classical machine-learning ops of ai.onnx.ml."""
