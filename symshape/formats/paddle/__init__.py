"""Everything that is particular to Paddle's PIR programs and to its runtime."""
