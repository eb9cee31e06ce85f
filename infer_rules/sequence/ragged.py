"""Sizes of a ragged batch, whose sequences stand end to end along the first axis.

Their offsets (Paddle's LoD) travel beside the tensor, and its shape does not tell them.
"""

from constraints import Dim
from infer_rules import Context


def sequence_count(ctx: Context, most: Dim | None = None) -> Dim:
    return ctx.fresh("sequences", "the number of sequences in the ragged batch", 0, most)


def longest_sequence(ctx: Context, rows: Dim) -> Dim:
    return ctx.fresh("longest", "the length of the ragged batch's longest sequence", 0, rows)
