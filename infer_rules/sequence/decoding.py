"""From the scores or classes of each step to a sequence of tags."""

from constraints import maximum
from infer_rules import Context, DType, Tensor, paddle, same_shape
from infer_rules.indexing.positions import greatest

MACS = 0

_CRF_BORDER_ROWS = 2  # the transitions from the start and to the end


@paddle(
    "viterbi_decode",
    "(Tensor potentials, Tensor transition_params, Tensor lengths, bool include_bos_eos_tag = true)"
    " -> Tensor(scores), Tensor(path)",
)
def paddle_viterbi_decode(
    ctx: Context, potentials: Tensor, transition_params: Tensor, lengths: Tensor
) -> tuple[Tensor, Tensor]:
    batch, steps, tags = potentials.ranked(3)
    batch = ctx.require_equal(batch, lengths.ranked(1)[0], "each sequence has a length")
    ctx.require_equal(tags, transition_params.ranked(2)[0], "each tag has its transitions")
    ctx.require(steps >= 1, "there is a step to decode")
    ctx.require(tags >= 2, "there are at least two tags")
    if (longest := greatest(lengths)) is None:
        longest = ctx.fresh("longest", "the greatest of the lengths", 0, steps)
    ctx.require(longest <= steps, "each length is within the input's steps")
    return Tensor((batch,), potentials.dtype), Tensor((batch, longest), DType.INT64)


@paddle(
    "crf_decoding",
    "(Tensor emission, Tensor transition, Tensor label = none, Tensor length = none)"
    " -> Tensor(viterbi_path)",
)
def paddle_crf_decoding(
    ctx: Context, emission: Tensor, transition: Tensor, label: Tensor | None, length: Tensor | None
) -> Tensor:
    *places, tags = emission.ranked(2 if length is None else 3)
    wanted = (tags + _CRF_BORDER_ROWS, tags)
    same_shape(ctx, transition.shape, wanted, "the transitions join every two tags and both ends")
    if label is not None:
        found = label.ranked(len(places), len(places) + 1)
        ctx.require_equal(found[0], places[0], "the labels have the emissions' first size")
        for size in found[len(places) :]:
            ctx.require_equal(size, 1, "each step has one label")
        if length is not None:
            ctx.require(length.numel <= found[0], "each length belongs to a row of labels")
    return Tensor((places[0], 1) if length is None else places, DType.INT64)


@paddle(
    "ctc_align",
    "(Tensor input, Tensor input_length = none, int blank = 0, bool merge_repeated = true,"
    " int padding_value = 0) -> Tensor(output), Tensor(output_length)",
)
def paddle_ctc_align(
    ctx: Context, input: Tensor, input_length: Tensor | None
) -> tuple[Tensor, Tensor | None]:
    rows = input.ranked_at_least(1)[0]
    if input_length is not None:
        return input.like(), Tensor((rows, 1), input.dtype)
    # Where nothing is left of a ragged batch, one row of -1 stands in.
    kept = ctx.fresh("tokens", "the number of tokens that are kept", 1, maximum(rows, 1))
    return Tensor((kept, 1), input.dtype), None
