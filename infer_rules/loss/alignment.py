"""Losses that sum over every alignment of labels with steps: CTC and the transducer."""

from infer_rules import Context, Tensor, paddle
from infer_rules.sequence.ragged import longest_sequence, sequence_count


def _require_blank(ctx: Context, blank: int, logits: Tensor) -> None:
    ctx.require((blank >= 0) & (logits.shape[-1] > blank), "the blank is one of the classes")


@paddle(
    "warpctc",
    "(Tensor logits, Tensor label, Tensor logits_length = none, Tensor labels_length = none,"
    " int blank = 0, bool norm_by_times = false) -> Tensor(loss), Tensor(warpctcgrad)",
)
def paddle_warpctc(
    ctx: Context, logits: Tensor, logits_length: Tensor | None, blank: int
) -> tuple[Tensor, Tensor]:
    if logits_length is None:
        rows, classes = logits.ranked(2)
        steps, batch = longest_sequence(ctx, rows), sequence_count(ctx)
    else:
        steps, batch, classes = logits.ranked(3)
    _require_blank(ctx, blank, logits)
    return Tensor((batch, 1), logits.dtype), Tensor((steps, batch, classes), logits.dtype)


@paddle(
    "warprnnt",
    "(Tensor input, Tensor label, Tensor input_lengths, Tensor label_lengths, int blank = 0,"
    " float fastemit_lambda = 0.0) -> Tensor(loss), Tensor(warprnntgrad)",
)
def paddle_warprnnt(
    ctx: Context,
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int,
) -> tuple[Tensor, Tensor]:
    for size in input.ranked(4):
        ctx.require(size >= 1, "the scores are not empty")
    label.ranked(2)
    input_lengths.ranked(1)
    label_lengths.ranked(1)
    _require_blank(ctx, blank, input)
    return Tensor(input.shape[:1], input.dtype), input.like()
