"""Text generation: whole decoding loops as single ops, and what they do to scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from constraints import Dim, eq
from infer_rules import Context, DType, ShapeOrData, Tensor, Unknown
from infer_rules.core.operands import require_shape, require_single
from infer_rules.dialects import microsoft

# The sizes and the element type that a subgraph declares for each of its outputs.
_Outputs: TypeAlias = Sequence[tuple[Sequence[int | str | None] | None, DType | None] | None]

_GPT, _WHISPER = 0, 2  # values of model_type; 1 is T5
_MAX_BEAMS, _MAX_BEAM_LENGTH, _MAX_GREEDY_LENGTH = 128, 4096, 16_384


@microsoft("NGramRepeatBlock", "(Tensor input_ids, Tensor scores, int ngram_size)", macs=0)
def microsoft_ngram_repeat_block(ctx: Context, input_ids: Tensor, scores: Tensor) -> Tensor:
    ctx.require_equal(input_ids.ranked(2)[0], scores.ranked(2)[0], "each sequence has scores")
    return scores.like()


class _Logits(NamedTuple):
    words: int | None  # the size of the vocabulary
    dtype: DType | None

    def scores(self, ctx: Context, *leading: Dim) -> ShapeOrData:
        """A score for each word."""
        words = self.words or ctx.fresh("vocabulary", "the size of the vocabulary", lo=1)
        return self.typed(*leading, words)

    def typed(self, *shape: Dim) -> ShapeOrData:
        return Tensor(shape, self.dtype) if self.dtype else Unknown("its scores have no type")


def _logits(given: dict[str, Any]) -> _Logits:
    """onnxruntime itself takes the vocabulary from the shape that the decoder declares."""
    outputs: _Outputs = given["decoder"] or ()
    sizes, dtype = (outputs[0] if outputs else None) or (None, None)
    declared = sizes[-1] if sizes else None
    words = [size for size in (given["vocab_size"], declared) if isinstance(size, int) and size > 0]
    penalty = given.get("length_penalty") or given["repetition_penalty"]
    return _Logits(words[0] if words else None, penalty.dtype if penalty else dtype)


def _require_masks(ctx: Context, given: dict[str, Any], words: int | None) -> None:
    input_ids = given["input_ids"]
    if given["model_type"] != _WHISPER:  # Whisper never reads its mask.
        require_shape(ctx, given["attention_mask"], input_ids.shape, "the mask fits the prompt")
    batch = input_ids.shape[:1]
    for name, leading in ("vocab_mask", ()), ("prefix_vocab_mask", batch), ("presence_mask", batch):
        if mask := given.get(name):
            wanted = (*leading, words or mask.ranked_at_least(1)[-1])
            require_shape(ctx, mask, wanted, f"{name} has one item for each word")


def _require_room(ctx: Context, prompt: Dim, max_length: Dim, limit: int) -> None:
    ctx.require(max_length > prompt, "max_length leaves room for a new token")
    ctx.require(max_length <= limit, f"max_length is at most {limit}")


_TOKENS = (
    "int eos_token_id, int pad_token_id, int decoder_start_token_id = -1, int vocab_size = -1,"
    " int no_repeat_ngram_size = 0, Type decoder = none"
)
_MASKS = (
    "Tensor repetition_penalty = none, Tensor vocab_mask = none, Tensor prefix_vocab_mask = none,"
    " Tensor attention_mask = none"
)
_LENGTHS = "Tensor input_ids, Scalar(int) max_length, Tensor min_length = none"


@microsoft("GreedySearch", f"({_LENGTHS}, {_MASKS}, {_TOKENS}, int model_type = 0)")
def microsoft_greedy_search(ctx: Context, max_length: Dim, **given: Any) -> Tensor:
    """Sequences that end early are padded."""
    batch, prompt = given["input_ids"].ranked(2)
    _require_room(ctx, prompt, max_length, _MAX_GREEDY_LENGTH)
    _require_masks(ctx, given, _logits(given).words)
    require_single(ctx, min_length=given["min_length"])
    return Tensor((batch, max_length), DType.INT32)


@microsoft(
    "Sampling",
    f"({_LENGTHS}, {_MASKS}, Tensor presence_mask = none, Tensor seed = none, {_TOKENS},"
    " int model_type = 0, float temperature = 1, float top_p = 0, float filter_value = -1e20,"
    " int min_tokens_to_keep = 0, float presence_penalty = 0, int custom = 0)"
    " -> Tensor(sequences), Tensor(filtered_logits)",
    random=True,
)
def microsoft_sampling(ctx: Context, **given: Any) -> tuple[ShapeOrData, ...]:
    sequences = microsoft_greedy_search(ctx, **given)
    if ctx.result_count == 1:
        return (sequences,)
    return sequences, _logits(given).scores(ctx, sequences.shape[0])


_BEAMS = (
    f"{_LENGTHS}, Scalar(int) num_beams, Scalar(int) num_return_sequences,"
    f" Tensor length_penalty = none, {_MASKS}, Tensor decoder_input_ids = none,"
    f" Tensor logits_processor = none, {_TOKENS}, bool early_stopping = false"
)
_BEAM_RESULTS = "Tensor(sequences), Tensor(sequences_scores), Tensor(scores)"


def _prompt_length(input_ids: Tensor, decoder_input_ids: Tensor | None, model_type: int) -> Dim:
    """How many tokens a sequence starts with. A model with an encoder starts from one token."""
    shape = input_ids.ranked(3 if model_type == _WHISPER else 2)
    if model_type == _WHISPER and decoder_input_ids is not None:
        return decoder_input_ids.ranked(2)[1]
    return shape[1] if model_type == _GPT else 1


@microsoft("BeamSearch", f"({_BEAMS}, int model_type = 0) -> {_BEAM_RESULTS}")
def microsoft_beam_search(
    ctx: Context, max_length: Dim, num_beams: Dim, num_return_sequences: Dim, **given: Any
) -> tuple[ShapeOrData, ...]:
    input_ids, forced, logits = given["input_ids"], given["decoder_input_ids"], _logits(given)
    prompt = _prompt_length(input_ids, forced, given["model_type"])
    batch = input_ids.shape[0]
    _require_room(ctx, prompt, max_length, _MAX_BEAM_LENGTH)
    if given["model_type"] == _WHISPER:
        # onnxruntime fails if the encoder gives the only new token.
        ctx.require(max_length > prompt + 1, "max_length leaves room for two new tokens")
    _require_masks(ctx, given, logits.words)
    require_single(ctx, min_length=given["min_length"], length_penalty=given["length_penalty"])
    if forced is not None:
        fits = eq(forced.ranked(2)[0], batch) | eq(batch, 0)
        ctx.require(fits, "each input has a prompt for the decoder")
    ctx.require(num_beams <= _MAX_BEAMS, f"there are at most {_MAX_BEAMS} beams")
    ctx.require(num_return_sequences >= 1, "a sequence is returned")
    ctx.require(num_return_sequences <= num_beams, "each returned sequence has a beam")
    returned = (batch, num_return_sequences)
    results = Tensor((*returned, max_length), DType.INT32), logits.typed(*returned)
    if ctx.result_count <= len(results):
        return results
    return *results, logits.scores(ctx, max_length - prompt, batch, num_beams)


@microsoft(
    "WhisperBeamSearch",
    f"({_BEAMS}, Tensor cross_qk_layer_head = none, Tensor extra_decoding_ids = none,"
    " Tensor temperature = none, int model_type = 2, int no_speech_token_id = none)"
    f" -> {_BEAM_RESULTS}, Tensor(cross_qk), Tensor(non_speech_probs)",
)
def microsoft_whisper_beam_search(
    ctx: Context, cross_qk_layer_head: Tensor | None, **given: Any
) -> tuple[ShapeOrData, ...]:
    results = microsoft_beam_search(ctx, **given)
    if ctx.result_count <= len(results):
        return results
    batch = given["input_ids"].shape[0]
    if cross_qk_layer_head is None:
        heads = ctx.fresh("heads", "the number of attention heads in all the decoder's layers")
    else:
        heads = cross_qk_layer_head.ranked(2)[0]
    tokens = ctx.fresh("tokens", "the number of decoded tokens", 0, given["max_length"])
    frames = ctx.fresh("frames", "the number of frames that the encoder gives")
    cross_qk = Tensor((batch, given["num_return_sequences"], heads, tokens, frames), DType.FLOAT32)
    return *results, cross_qk, _logits(given).typed(batch)
