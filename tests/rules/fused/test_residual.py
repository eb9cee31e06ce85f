from tests.rules.fused.cases import inferred, near_miss, one_of, sizes, tensor
from tests.rules.harness import checks, documented, ones


@checks("com.microsoft.GatedAdd")
def test_gated_add(draw, op):
    x = ones(*sizes(draw, one_of(draw, 1, 2, 3)))
    return near_miss(draw, x=x, y=x, gate=ones(*x.shape[:-1], 1))


@documented("com.microsoft.BiasAdd", "com.microsoft.BiasDropout")
def test_biased_sums():
    x = tensor("b, s, 320")
    assert inferred("com.microsoft.BiasAdd", x=x, bias="320", skip=x) == [x]
    found = inferred("com.microsoft.BiasDropout", 2, x=x, bias="320", residual=x)
    assert found == [x, tensor("b, s, 320", "bool")]
