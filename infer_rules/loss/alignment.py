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
    ctx: Context, logits: Tensor, label: Tensor, logits_length: Tensor | None, blank: int
) -> tuple[Tensor, Tensor]:
    for size in logits.shape:
        ctx.require(size >= 1, "the scores are not empty")
    if logits_length is None:
        (rows, classes), (labels, width) = logits.ranked(2), label.ranked(2)
        ctx.require(labels >= 1, "there is a label")
        ctx.require_equal(width, 1, "a ragged batch has one label in each row")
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
    for size in *label.ranked(2), *input_lengths.ranked(1), *label_lengths.ranked(1):
        ctx.require(size >= 1, "there are labels and lengths")
    _require_blank(ctx, blank, input)
    return Tensor(input.shape[:1], input.dtype), input.like()
