from tests.rules.fused.cases import inferred, number, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented


@documented("com.microsoft.RelativePositionBias")
def test_relative_position_bias():
    lengths = dict(query_length=number("s"), key_length=number("s"), max_distance=128)
    found = inferred("com.microsoft.RelativePositionBias", bias_table="32, 8", **lengths)
    assert found == [tensor("1, 8, s, s")]


@documented("com.microsoft.GatedRelativePositionBias")
def test_gated_relative_position_bias():
    name = "com.microsoft.GatedRelativePositionBias"
    gate = dict(query_bias="64", rel_pos="1, 4, s, s", weight="16, 8", bias="8", eco_a="1, 4, 1, 1")
    for query in dict(query_layer="b, s, 64"), dict(query_layer="n, 64", token_offset="b, s"):
        assert inferred(name, num_heads=4, **gate, **query) == [tensor("b, 4, s, s")]


GATE = dict(query_bias=(8,), weight=(4, 8), bias=(8,), eco_a=(1, 2, 1, 1), num_heads=2)

test_refusals = refusals(
    {
        "com.microsoft.RelativePositionBias": (
            dict(bias_table=(32, 8), query_length=3, key_length=3),
            dict(key_length=4),
            dict(query_length=-1, key_length=-1),
        ),
        "com.microsoft.GatedRelativePositionBias": (
            dict(query_layer=(2, 3, 8), rel_pos=(1, 2, 3, 3), **GATE),
            dict(query_bias=(4,)),
            dict(rel_pos=(1, 2, 3, 4)),
        ),
    }
)
