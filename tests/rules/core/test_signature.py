import pytest

from infer_rules import DType, ModelError, OpInfo
from infer_rules.core.signature import Role

SIGNATURE = """(TensorArray array, Tensor bias = none, Scalar(int64_t) k = -1,
    IntArray axis = {0, 1}, str mode = "a, b", double eps = 1e-05, DataType dtype = int32)
    -> TensorArray(out), Tensor[](parts)  inplace: (array -> out)"""


def test_a_signature_gives_parameters_results_and_the_in_place_map():
    info = OpInfo(SIGNATURE)
    assert [p.name for p in info.having(Role.OPERAND)] == ["array", "bias"]
    assert [p.type for p in info.having(Role.MUTABLE)] == ["Scalar(int)", "IntArray"]
    assert [p.default for p in info.params] == [None, None, -1, (0, 1), "a, b", 1e-5, DType.INT32]
    assert [p.name for p in info.params if p.required] == ["array"]
    assert info.results == (("out", "TensorArray"), ("parts", "Tensor[]"))
    assert (info.index["mode"], info.inplace) == (4, {"array": "out"})


def test_a_mutable_attribute_is_an_operand_unless_the_op_has_it_as_an_attribute():
    info = OpInfo(SIGNATURE)
    assert info.positions({}, 4) == {"array": 0, "bias": 1, "k": 2, "axis": 3}
    assert info.positions({"k"}, 3) == {"array": 0, "bias": 1, "axis": 2}
    with pytest.raises(ModelError, match="at most 3 operands"):
        info.positions({"k"}, 4)


def test_a_variadic_list_takes_the_operands_that_the_others_leave():
    info = OpInfo("(Tensor first, Tensor[] rest, Tensor last)", variadic=True)
    assert info.positions({}, 5) == {"first": 0, "rest": slice(1, 4), "last": 4}


@pytest.mark.parametrize(
    "signature",
    [
        "Tensor x",
        "(Tenser x)",
        "(Tensor x, int x)",
        "(int k = many)",
        "(Tensor x) -> int(out)",
        "(Tensor x) -> Tensor(out) inplace: (y -> out)",
    ],
)
def test_a_broken_signature_is_refused(signature):
    with pytest.raises(ModelError):
        OpInfo(signature)
