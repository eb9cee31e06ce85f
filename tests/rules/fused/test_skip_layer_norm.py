from tests.rules.fused.cases import maybe, one_of, sizes
from tests.rules.harness import checks, ones


@checks("com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization")
def test_skip_layer_norm(draw, op):
    shape = sizes(draw, one_of(draw, 3, 2))
    return dict(
        x=ones(*shape),
        skip=ones(*one_of(draw, shape, shape[-2:], [1, *shape[-2:]])),
        gamma=ones(shape[-1]),
        bias=maybe(draw, ones(shape[-1])),
    )
