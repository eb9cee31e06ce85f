"""The `onednn_op` dialect, which Paddle Inference writes when it optimises a model for a CPU."""
