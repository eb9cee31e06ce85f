"""The smallest subgraphs with which onnxruntime's search ops run. They know five words."""

from functools import cache

from onnx.parser import parse_graph

WORDS = 5
GPT, T5, WHISPER = range(3)  # values of model_type

_LOGITS = f"""
    table = Constant <value = float[{WORDS}] {{0, 1, 2, 3, 4}}> ()
    last = Constant <value = int64[1] {{-1}}> ()
    real = Cast <to = 1> (TOKENS)
    column = Unsqueeze (real, last)
    logits = Add (column, table)
    one = Constant <value = int64[1] {{1}}> ()
    keys = Unsqueeze (column, one)
"""


def _cache(time, kind, length):
    return ", ".join(f"float[b, 1, {length}, 1] {time}_{x}_{kind}_0" for x in ("key", "value"))


def _gpt():
    return f"""
    decoder (int32[b, s] input_ids, int32[b, s] position_ids, int32[b, t] attention_mask,
        float[2, b, 1, p, 1] past_0
    ) => (float[b, s, {WORDS}] logits, float[2, b, 1, t, 1] present_0)
    {{
        {_LOGITS.replace("TOKENS", "input_ids")}
        zero = Constant <value = int64[1] {{0}}> ()
        half = Unsqueeze (keys, zero)
        both = Concat <axis = 0> (half, half)
        present_0 = Concat <axis = 3> (past_0, both)
    }}"""


def _encoder(model_type):
    inputs = "int32[b, e] encoder_input_ids, int32[b, e] encoder_attention_mask"
    if model_type == WHISPER:
        inputs = "float[b, f, e] encoder_input_ids"
    return f"""
    encoder ({inputs}, int32[b, s] decoder_input_ids) => (
        float[b, s, {WORDS}] logits, float[b, s, 1] encoder_hidden_states,
        {_cache("present", "self", "s")}, {_cache("present", "cross", "s")})
    {{
        {_LOGITS.replace("TOKENS", "decoder_input_ids")}
        encoder_hidden_states = Identity (column)
        present_key_self_0 = Identity (keys)
        present_value_self_0 = Identity (keys)
        present_key_cross_0 = Identity (keys)
        present_value_cross_0 = Identity (keys)
    }}"""


def _decoder(model_type):
    mask = "int32[b, e] encoder_attention_mask," * (model_type == T5)
    return f"""
    decoder (int32[b, 1] input_ids, {mask}
        {_cache("past", "self", "p")}, {_cache("past", "cross", "c")}
    ) => (float[b, 1, {WORDS}] logits, {_cache("present", "self", "t")})
    {{
        {_LOGITS.replace("TOKENS", "input_ids")}
        present_key_self_0 = Concat <axis = 2> (past_key_self_0, keys)
        present_value_self_0 = Concat <axis = 2> (past_value_self_0, keys)
    }}"""


@cache
def subgraphs(model_type):
    """The graphs of a search op, by the names of its attributes."""
    if model_type == GPT:
        return dict(decoder=parse_graph(_gpt()))
    return dict(
        encoder=parse_graph(_encoder(model_type)), decoder=parse_graph(_decoder(model_type))
    )
