"""Losses that sum over every alignment of labels with steps: CTC and the transducer."""

from math import prod

from constraints import maximum, total
from infer_rules import Context, Shape, Tensor, aten, paddle
from infer_rules.detection.regions import known_total
from infer_rules.indexing.positions import require_indices
from infer_rules.loss.aten_losses import reduced_loss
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


_CTC = "int blank = 0, int reduction = 1, bool zero_infinity = false"


def _aligned(
    ctx: Context, log_probs: Tensor, targets: Tensor, counts: Shape, blank: int, reduction: int
) -> Tensor:
    batch = log_probs.ranked(2, 3)[1:-1]
    for size in log_probs.shape:
        ctx.require(size >= 1, "the scores are not empty")
    _require_blank(ctx, blank, log_probs)
    for count in counts:
        ctx.require_equal(count, prod(batch), "each sequence has its lengths")
    if len(targets.ranked(1, 2)) == 2:
        ctx.require_equal(targets.shape[0], prod(batch), "each sequence has its labels")
    return reduced_loss(ctx, batch, log_probs.dtype, reduction)


@aten(
    "ctc_loss.IntList",
    f"(Tensor log_probs, Tensor targets, IntArray input_lengths, IntArray target_lengths, {_CTC})",
)
def aten_ctc_loss(
    ctx: Context,
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Shape,
    target_lengths: Shape,
    blank: int,
    reduction: int,
) -> Tensor:
    counts = len(input_lengths), len(target_lengths)
    loss = _aligned(ctx, log_probs, targets, counts, blank, reduction)
    for length in input_lengths:
        ctx.require((length >= 0) & (length <= log_probs.shape[0]), "a sequence fits the scores")
    for length in target_lengths:
        ctx.require((length >= 0) & (length <= targets.shape[-1]), "its labels fit the targets")
    if targets.rank == 1:
        ctx.require_equal(targets.numel, total(target_lengths), "the lengths add up to the labels")
    return loss


@aten(
    "ctc_loss.Tensor",
    f"(Tensor log_probs, Tensor targets, Tensor input_lengths, Tensor target_lengths, {_CTC})",
)
def aten_ctc_loss_by_tensors(
    ctx: Context,
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Tensor,
    target_lengths: Tensor,
    blank: int,
    reduction: int,
) -> Tensor:
    counts = input_lengths.numel, target_lengths.numel
    loss = _aligned(ctx, log_probs, targets, counts, blank, reduction)
    require_indices(
        ctx, input_lengths, log_probs.shape[0] + 1, "a sequence fits the scores", least=0
    )
    require_indices(
        ctx, target_lengths, targets.shape[-1] + 1, "its labels fit the targets", least=0
    )
    if targets.rank == 1 and (count := known_total(target_lengths)) is not None:
        ctx.require_equal(targets.numel, count, "the lengths add up to the labels")
    return loss


_RAW = "int blank = 0, bool zero_infinity = false) -> Tensor(loss), Tensor(log_alpha)"


@aten(
    "_ctc_loss",
    f"(Tensor log_probs, Tensor targets, IntArray input_lengths, IntArray target_lengths, {_RAW}",
)
def aten_ctc_kernel(
    ctx: Context,
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Shape,
    target_lengths: Shape,
    blank: int,
) -> tuple[Tensor, Tensor]:
    """Its table has a blank before, between and after the labels of the longest target."""
    steps, batch, _ = log_probs.ranked(3)
    loss = aten_ctc_loss(ctx, log_probs, targets, input_lengths, target_lengths, blank, 0)
    return loss, Tensor((batch, steps, 2 * maximum(0, *target_lengths) + 1), loss.dtype)
