"""Quick proofs that need only each symbol's own range. The constructors use them to simplify."""
