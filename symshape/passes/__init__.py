"""The passes of `symshape simplify`. Each reads what is known, and never updates a shape."""
