import numpy as np

from tests.rules.fused.cases import filled, maybe, one_of, sizes
from tests.rules.harness import checks, ones


def is_reshaped_while_empty(given):
    shapes = [given[name].shape for name in "qkv"]
    has_keys = given["k"].size or np.size(given.get("past_key", ()))
    return not has_keys or any(0 in (shape if len(shape) == 3 else shape[1::2]) for shape in shapes)


# onnxruntime expands version 25 into ops that cannot split an empty tensor into heads.
@checks("onnx.Attention", excused=is_reshaped_while_empty)
def test_attention(draw, op):
    batch, heads, group, length, size, value_size = sizes(draw, 6, least=1)
    new, past = sizes(draw, 2)
    arguments = dict(
        q=ones(batch, heads * group, length, size),
        k=ones(batch, heads, new, size),
        v=ones(batch, heads, new, value_size),
    )
    if one_of(draw, False, True):
        arguments = {
            name: ones(batch, x.shape[2], x.shape[1] * x.shape[3]) for name, x in arguments.items()
        }
        arguments |= dict(q_num_heads=heads * group, kv_num_heads=heads)
    if one_of(draw, False, True):
        arguments["past_key"] = ones(batch, heads, past, size)
        arguments["past_value"] = ones(batch, heads, past, value_size)
        new += past
    elif op.version >= 24:
        lengths = dict(nonpad_kv_seqlen=filled(new, batch, dtype="int64"), result_count=1)
        arguments |= one_of(draw, {}, lengths)
    leading = one_of(draw, (), (1,), (batch, 1), (1, heads * group))
    arguments["attn_mask"] = maybe(draw, ones(*leading, length, new))
    return arguments


@checks("ai.onnx.preview.FlexAttention")
def test_flex_attention(draw, op):
    batch, heads, group, length, keys, size, value_size = sizes(draw, 7, least=1)
    return dict(
        q=ones(batch, heads * group, length, size),
        k=ones(batch, heads, keys, size),
        v=ones(batch, heads, keys, value_size),
    )
