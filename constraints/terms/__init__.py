"""What a formula is made of: interned nodes, plain polynomial arithmetic on them, and printing."""
