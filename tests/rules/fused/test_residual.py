from tests.rules.fused.cases import inferred, one_of, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.onnx_oracles import specified


@checks("com.microsoft.GatedAdd")
def test_gated_add(draw, op):
    x = ones(*sizes(draw, one_of(draw, 1, 2, 3)))
    return dict(x=x, y=x, gate=ones(*x.shape[:-1], 1))


@documented("com.microsoft.BiasAdd", "com.microsoft.BiasDropout")
def test_biased_sums():
    x = tensor("b, s, 320")
    assert inferred("com.microsoft.BiasAdd", x=x, bias="320", skip=x) == [x]
    found = inferred("com.microsoft.BiasDropout", 2, x=x, bias="320", residual=x)
    assert found == [x, tensor("b, s, 320", "bool")]


SUM = dict(x=(2, 3, 320), bias=(320,))

test_refusals = refusals(
    {
        "com.microsoft.BiasAdd": (
            dict(SUM, skip=(2, 3, 320)),
            dict(bias=(640,)),
            dict(skip=(1, 3, 320)),
        ),
        "com.microsoft.BiasDropout": (SUM, dict(residual=(1, 3, 320))),
    }
)


test_bitmasks = specified(
    {
        "com.microsoft.BitmaskDropout": (dict(x=(3, 11)), ["float32[3, 11]", "uint32[2]"]),
        "com.microsoft.BitmaskBiasDropout": (
            dict(x=(4, 8), bias=(8,), residual=(4, 8)),
            ["float32[4, 8]", "uint32[1]"],
            dict(bias=(4,)),
            dict(residual=(1, 8)),
        ),
    }
)
