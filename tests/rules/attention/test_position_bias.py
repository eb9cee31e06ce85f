from tests.rules.fused.cases import inferred, number, tensor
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
