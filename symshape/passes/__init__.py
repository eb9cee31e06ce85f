"""The passes of `symshape simplify`. `pipelines` lists them in the order in which they run.

A pass is a function `(program, facts, sizes) -> int`. It asks `facts` about shapes, gets the ops
for a formula from `sizes`, edits the program, and returns the number of its changes. It never
updates a shape. Passes use only the public API, so they also show how to write your own.
"""
