"""Text generation: whole decoding loops as single ops, and what they do to scores."""

from constraints import Dim
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown
from infer_rules.dialects import microsoft


@microsoft("NGramRepeatBlock", "(Tensor input_ids, Tensor scores, int ngram_size)")
def microsoft_ngram_repeat_block(ctx: Context, input_ids: Tensor, scores: Tensor) -> Tensor:
    ctx.require_equal(input_ids.ranked(2)[0], scores.ranked(2)[0], "each sequence has scores")
    return scores.like()


_TOKENS = (
    "int eos_token_id, int pad_token_id, int decoder_start_token_id = -1, int vocab_size = -1,"
    " int no_repeat_ngram_size = 0, int model_type = 0"
)
_MASKS = (
    "Tensor repetition_penalty = none, Tensor vocab_mask = none, Tensor prefix_vocab_mask = none,"
    " Tensor attention_mask = none"
)
_LENGTHS = "Tensor input_ids, Scalar(int) max_length, Tensor min_length = none"


@microsoft("GreedySearch", f"({_LENGTHS}, {_MASKS}, {_TOKENS})")
@microsoft(
    "Sampling",
    f"({_LENGTHS}, {_MASKS}, Tensor presence_mask = none, Tensor seed = none, {_TOKENS},"
    " float temperature = 1, float top_p = 0, float filter_value = -1e20,"
    " int min_tokens_to_keep = 0, float presence_penalty = 0, int custom = 0)",
    random=True,
)
def microsoft_greedy_search(ctx: Context, input_ids: Tensor, max_length: Dim) -> Tensor:
    """Sequences that end early are padded."""
    ctx.require(max_length >= 1, "max_length is positive")
    return Tensor((input_ids.ranked(2)[0], max_length), DType.INT32)


_BEAMS = (
    f"{_LENGTHS}, Scalar(int) num_beams, Scalar(int) num_return_sequences,"
    f" Tensor length_penalty = none, {_MASKS}, Tensor decoder_input_ids = none,"
    f" Tensor logits_processor = none, {_TOKENS}, bool early_stopping = false"
)


@microsoft("BeamSearch", f"({_BEAMS}) -> Tensor(sequences), Tensor(sequences_scores)")
@microsoft(
    "WhisperBeamSearch",
    f"({_BEAMS}, Tensor cross_qk_layer_head = none, Tensor extra_decoding_ids = none,"
    " Tensor temperature = none) -> Tensor(sequences), Tensor(sequences_scores)",
)
def microsoft_beam_search(
    ctx: Context,
    input_ids: Tensor,
    max_length: Dim,
    num_beams: Dim,
    num_return_sequences: Dim,
    length_penalty: Tensor | None,
    repetition_penalty: Tensor | None,
) -> tuple[ShapeOrData, ...]:
    ctx.require(max_length >= 1, "max_length is positive")
    ctx.require(num_return_sequences >= 1, "a sequence is returned")
    ctx.require(num_return_sequences <= num_beams, "each returned sequence has a beam")
    returned = (input_ids.ranked(2, 3)[0], num_return_sequences)
    penalty = length_penalty or repetition_penalty
    scores = Tensor(returned, penalty.dtype) if penalty else Unknown("no operand has its type")
    return Tensor((*returned, max_length), DType.INT32), scores
