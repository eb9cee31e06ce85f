"""Facts in solved form (equal symbols, ranges and residues), and simplifying under them.

Nothing here searches or imports sympy, so it is cheap enough to run on every model.
"""
