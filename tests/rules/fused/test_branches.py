from tests.rules.fused.cases import inferred, maybe, one_of, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones


@checks(
    "com.microsoft.BranchwiseRMSNorm",
    "com.microsoft.HyperConnectionPreMix",
    "com.microsoft.HyperConnectionPostMix",
)
def test_streams(draw, op):
    rows, (count, width) = sizes(draw, one_of(draw, 1, 0, 2)), sizes(draw, 2, least=1)
    flat = one_of(draw, 0, count)
    streams = ones(*rows, count * width) if flat else ones(*rows, count, width)
    gates = ones(*rows, count, *one_of(draw, (), (1,), (width,)))
    if op.name.endswith("Norm"):
        scale = ones(*one_of(draw, (width,), (count, width), (count * width,)))
        return dict(x=streams, scale=maybe(draw, scale), num_branches=flat)
    if op.name.endswith("PreMix"):
        return dict(streams=streams, pre_mix=gates, num_branches=flat)
    return dict(
        streams=streams,
        block_output=ones(*rows, width),
        post_mix=gates,
        stream_mix=maybe(draw, ones(*rows, count, count)),
        num_branches=flat,
    )


@checks("com.microsoft.EngramGate")
def test_engram_gate(draw, op):
    batch, length, count, width = sizes(draw, 4)
    key, scale = ones(batch, length, count, width), ones(count, width)
    scales = dict(key_norm_scale=scale, query_norm_scale=scale, conv_norm_scale=scale)
    return dict(key=key, query=key, value=ones(batch, length, width), **scales)


@documented("com.microsoft.HyperConnectionLowRankMix")
def test_low_rank_mix():
    weights = dict(norm_scale="64", down_weight="64, 3", up_weight="3, 64", inject_weight="64, 4")
    name = "com.microsoft.HyperConnectionLowRankMix"
    found = inferred(name, 3, streams="n, 64", num_branches=4, **weights)
    assert found == [tensor("n, 16"), tensor("n, 4"), tensor("n, 64")]


MIX = dict(norm_scale=(8,), down_weight=(8, 3), up_weight=(3, 8), inject_weight=(8, 4))

test_refusals = refusals(
    {
        "com.microsoft.HyperConnectionLowRankMix": (
            dict(streams=(2, 8), num_branches=4, **MIX),
            dict(num_branches=3),
            dict(norm_scale=(2,)),
        ),
    }
)
