"""PyTorch's packed sequences: the rows of all steps in one matrix, and how many each step has.

The sequences come longest first. The kernels take both the lengths and the counts on trust.
"""

from constraints import Dim, eq, maximum
from infer_rules import Context, DType, Tensor, aten
from infer_rules.detection.regions import known_total
from infer_rules.indexing.positions import element

MACS = 0


def _first(ctx: Context, counts: Tensor, hint: str, reason: str) -> Dim:
    first = element(counts, [0])
    return first if isinstance(first, Dim) else ctx.fresh(hint, reason, 1)


def assume_packed(ctx: Context, batch_sizes: Tensor, rows: Dim) -> None:
    ctx.require(batch_sizes.ranked(1)[0] >= 1, "there is a step")
    if (count := known_total(batch_sizes)) is not None:
        ctx.assume(eq(count, rows), "the steps account for all rows")


@aten(
    "_pack_padded_sequence",
    "(Tensor input, Tensor lengths, bool batch_first) -> Tensor(data), Tensor(batch_sizes)",
)
def aten_pack(
    ctx: Context, input: Tensor, lengths: Tensor, batch_first: bool
) -> tuple[Tensor, Tensor]:
    first, second, *features = input.ranked_at_least(2)
    batch, steps = (first, second) if batch_first else (second, first)
    for size in input.shape:
        ctx.require(size >= 1, "the input is not empty")
    ctx.require_equal(batch, lengths.ranked(1)[0], "each sequence has a length")
    if isinstance(shortest := element(lengths, [-1]), Dim):
        ctx.require(shortest >= 1, "no sequence is empty")
    longest = _first(ctx, lengths, "longest", "the length of the longest sequence")
    ctx.assume(longest <= steps, "each sequence fits the input")
    if (rows := known_total(lengths)) is None:
        rows = ctx.fresh("packed", "the sum of the lengths", batch, batch * steps)
    return Tensor((rows, *features), input.dtype), Tensor((longest,), DType.INT64)


@aten(
    "_pad_packed_sequence",
    "(Tensor data, Tensor batch_sizes, bool batch_first, Scalar padding_value,"
    " Scalar(int) total_length) -> Tensor(out), Tensor(lengths)",
)
def aten_unpack(
    ctx: Context, data: Tensor, batch_sizes: Tensor, batch_first: bool, total_length: Dim
) -> tuple[Tensor, Tensor]:
    rows, *features = data.ranked_at_least(1)
    assume_packed(ctx, batch_sizes, rows)
    (steps,) = batch_sizes.shape
    ctx.require((total_length <= 0) | (total_length >= steps), "total_length holds every step")
    steps = maximum(steps, total_length)
    batch = _first(ctx, batch_sizes, "sequences", "the number of sequences")
    leading = (batch, steps) if batch_first else (steps, batch)
    return Tensor((*leading, *features), data.dtype), Tensor((batch,), DType.INT64)
