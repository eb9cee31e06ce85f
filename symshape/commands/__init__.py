"""One module for each command. It has `configure(parser)`, `run(args)` and an `EXAMPLE`.

A module's docstring is its help.
"""
