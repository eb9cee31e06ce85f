"""The ops that Paddle's passes write for Kunlun's XPU."""
