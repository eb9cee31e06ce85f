"""How far predicted sequences are from the true ones."""

from infer_rules import Context, DType, Tensor, paddle, same_shape
from infer_rules.sequence.ragged import sequence_count

MACS = 0


@paddle(
    "edit_distance",
    "(Tensor hyps, Tensor refs, Tensor hypslength = none, Tensor refslength = none,"
    " bool normalized = false) -> Tensor(sequencenum), Tensor(out)",
)
def paddle_edit_distance(
    ctx: Context, hyps: Tensor, refs: Tensor, hypslength: Tensor | None, refslength: Tensor | None
) -> tuple[Tensor, Tensor]:
    (batch, width), (other, other_width) = hyps.ranked(2), refs.ranked(2)
    if hypslength is None or refslength is None:
        same_shape(ctx, (width, other_width), (1, 1), "a ragged batch has one token in each row")
        batch = sequence_count(ctx)
    else:
        batch = ctx.require_equal(batch, other, "each hypothesis has a reference")
        for lengths in hypslength, refslength:
            count = lengths.ranked_at_least(1)[0]
            batch = ctx.require_equal(batch, count, "each sequence has a length")
    return Tensor((1,), DType.INT64), Tensor((batch, 1), DType.FLOAT32)


@paddle(
    "chunk_eval",
    "(Tensor inference, Tensor label, Tensor seq_length = none, int num_chunk_types,"
    ' str chunk_scheme = "IOB", int[] excluded_chunk_types = {})'
    " -> Tensor(precision), Tensor(recall), Tensor(f1_score), Tensor(num_infer_chunks),"
    " Tensor(num_label_chunks), Tensor(num_correct_chunks)",
)
def paddle_chunk_eval(
    ctx: Context, inference: Tensor, label: Tensor, seq_length: Tensor | None
) -> tuple[Tensor, ...]:
    shape = same_shape(ctx, inference.shape, label.shape, "each predicted tag has a true one")
    if seq_length is not None:
        inference.ranked(2, 3)
        seq_length.ranked(0, 1, 2)
        for size in shape[2:]:
            ctx.require_equal(size, 1, "each step has one tag")
    return (Tensor((1,), DType.FLOAT32),) * 3 + (Tensor((1,), DType.INT64),) * 3
