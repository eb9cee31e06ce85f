"""What ATen's ops on tensors give together, in programs that need no PyTorch."""

import pytest

import symshape
from tests.formats.torch.archives import INT64, entries, node, sym_int, tensor_type, tensors, zipped

BOOL = 12


def inferred(inputs, nodes, output="y", **options):
    program = symshape.load(zipped(entries(inputs, nodes, output, **options)))
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    found = {value.name: repr(analysis.refined(value)) for value in program.values()}
    return found, [line["expr"] for line in symshape.infer(program).to_dict()["constraints"]]


def subscripts(*names):
    return {
        "as_optional_tensors": [
            {"as_tensor": {"name": x}} if x else {"as_none": True} for x in names
        ]
    }


def test_a_table_of_positions_limits_the_length():
    nodes = [
        node("aten.sym_size.int", sym_int("n"), self="x", dim=0),
        node("aten.arange.default", "positions", end=sym_int("n")),
        node("aten.add.Tensor", "shifted", self="positions", other=2),
        node("aten.index.Tensor", "y", self="table", indices=subscripts("shifted")),
    ]
    found, needs = inferred(dict(x=tensor_type(["s0"]), table=tensor_type([16, 4])), nodes)
    assert (found["y"], needs) == ("float32[x_0, 4]", ["x_0 <= 14"])


def test_a_mask_and_its_negation_select_all_rows_together():
    nodes = [
        node("aten.bitwise_not.default", "others", self="mask"),
        node("aten.index.Tensor", "kept", self="x", indices=subscripts(None, "mask")),
        node("aten.index.Tensor", "dropped", self="x", indices=subscripts(None, "others")),
        node("aten.cat.default", "y", tensors=tensors("kept", "dropped"), dim=1),
    ]
    found, _ = inferred(dict(x=tensor_type([3, "s0"]), mask=tensor_type(["s0"], BOOL)), nodes)
    assert found["y"] == "float32[3, x_1]"


@pytest.mark.parametrize(
    ("op", "argument", "size", "second", "needs"),
    [
        ("split.Tensor", dict(split_size=4), "s0", "min(4, x_0 - 4)", ["x_0 >= 5"]),
        ("split.Tensor", dict(split_size=4), 20, "4", []),  # the program leaves three pieces out
        ("chunk.default", dict(chunks=2), "s0", "x_0//2", ["x_0 != 1"]),
        ("unbind.int", {}, "s0", "", ["x_0 >= 2"]),
    ],
)
def test_a_split_makes_the_pieces_that_the_program_takes(op, argument, size, second, needs):
    nodes = [node(f"aten.{op}", tensors("first", "y"), self="x", **argument)]
    found, stated = inferred(dict(x=tensor_type([size])), nodes)
    assert (found["y"], stated) == (f"float32[{second}]", needs)


def test_repeats_add_up_to_their_sum():
    nodes = [
        node("aten.sum.default", "total", self="counts"),
        node("aten.item.default", sym_int("n"), self="total"),
        node("aten.arange.default", "positions", end=sym_int("n")),
        node("aten.repeat_interleave.self_Tensor", "y", self="x", repeats="counts"),
    ]
    found, _ = inferred(
        dict(x=tensor_type(["s0"], INT64), counts=tensor_type(["s0"], INT64)), nodes
    )
    assert found["y"] == found["positions"]


def test_a_squeeze_takes_the_rank_that_a_later_op_needs():
    nodes = [
        node("aten.squeeze.dim", "squeezed", self="x", dim=0),
        node("aten.t.default", "y", self="squeezed"),
    ]
    found, needs = inferred(dict(x=tensor_type(["s0", 2, 3])), nodes)
    assert (found["y"], needs) == ("float32[3, 2]", ["x_0 == 1"])


def test_a_fresh_symbol_is_named_after_the_op_and_not_its_overload():
    nodes = [
        node("aten.sum.dim_IntList", "total", self="x", dim={"as_ints": [0]}),
        node("aten.item.default", sym_int("n"), self="total"),
        node("aten.arange.default", "y", end=sym_int("n")),
    ]
    found, _ = inferred(dict(x=tensor_type(["s0"], INT64)), nodes)
    assert found["y"].startswith("int64[sum_value]")
