"""The constructors, which put every formula in normal form.

These modules import one another, because the identities are mutually recursive: a division
distributes over a minimum, a minimum compares its arms, and a comparison may undo a division. The
cycle stays inside this package, and the cap on a formula's depth bounds the recursion.
"""
