from tests.rules.fused.cases import codes, filled, inferred, maybe, one_of, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


@checks("com.microsoft.Attention", "com.microsoft.QAttention")
def test_attention(draw, op):
    quantised = op.name.endswith("QAttention")
    # QAttention crashes on an empty batch.
    batch, length, features = sizes(draw, 3, least=int(quantised))
    heads, size = sizes(draw, 2, least=1)
    past = maybe(draw, ones(2, batch, heads, one_of(draw, 2, 0), size))
    total = length + (0 if past is None else past.shape[3])
    masks = (batch,), (2 * batch,), (batch, total), (batch, 1), (batch, length, total)
    columns = 3 * heads * size
    arguments = dict(num_heads=heads, past=past, result_count=1 + (past is not None))
    arguments["mask_index"] = maybe(draw, filled(0, *one_of(draw, *masks)))
    if quantised:
        arguments |= dict(x=codes(batch, length, features), weight=codes(features, columns))
        arguments |= dict(input_scale=ones(), weight_scale=one_of(draw, ones(), ones(columns)))
        return dict(**arguments, bias=ones(columns))
    if past is None:
        arguments["attention_bias"] = maybe(draw, ones(1, heads, length, length))
        if one_of(draw, False, True):
            arguments["qkv_hidden_sizes"] = [heads * size, heads * size, heads * (size + 1)]
            columns += heads
    x, weights = ones(batch, length, features), ones(features, columns)
    return dict(**arguments, x=x, weights=weights, bias=ones(columns))


@documented("com.microsoft.DecoderMaskedSelfAttention")
def test_decoder_masked_self_attention():
    found = inferred(
        "com.microsoft.DecoderMaskedSelfAttention",
        2,
        x="b, 1, 64",
        weights="64, 192",
        bias="192",
        past="2, b, 4, room, 16",
        past_sequence_length=tensor("1", "int32"),
        num_heads=4,
        past_present_share_buffer=True,
    )
    assert found == [tensor("b, 1, 64"), tensor("2, b, 4, room, 16")]


STEP = dict(x=(2, 1, 8), weights=(8, 24), bias=(24,), past=(2, 2, 2, 9, 4), num_heads=2)

test_refusals = refusals(
    {
        "com.microsoft.DecoderMaskedSelfAttention": (
            dict(STEP, past_sequence_length=(1,), past_present_share_buffer=True),
            dict(x=(2, 1, 9)),
            dict(bias=(8,)),
            dict(past=(2, 3, 2, 9, 4)),
        ),
    }
)
