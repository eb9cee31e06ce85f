import pickle

import pytest

import symshape
from tests.formats.torch.archives import (
    INT64,
    entries,
    graph,
    halves,
    node,
    sizes,
    sym_int,
    tensor_type,
    zipped,
)


def answers(files):
    program = symshape.load(zipped(files))
    analysis = symshape.ShapeConstraintIRAnalysis(program)
    return {value.name: repr(analysis.refined(value)) for value in program.values()}


def test_sizes_are_named_after_their_first_axis_and_followed():
    found = answers(halves())
    assert found["mask"] == "float32[x_0, 4]"
    assert found["y"] == "float32[2*x_0, x_1//2, 2]"
    assert found["shifted"] == "int64[2] = [x_0 + 3, x_0 + 5]"


def test_a_requirement_names_its_layer_and_source_line():
    lines = symshape.infer(zipped(halves())).to_dict()["constraints"]
    assert {line["expr"]: line["at"] for line in lines}["x_1 % 2 == 0"] == "fold/pairs (net.py:7)"


@pytest.mark.parametrize("top", ["", "any name/", "a/b/"])
def test_the_top_folder_may_have_any_name(top):
    program = pickle.loads(pickle.dumps(symshape.load(zipped(halves(), top))))
    assert symshape.infer(program).to_dict() == symshape.infer(zipped(halves())).to_dict()


@pytest.mark.parametrize(
    ("other", "dtype"), [(sym_int("n"), "int32"), (2, "int32"), ({"as_float": "NaN"}, "float32")]
)
def test_a_python_number_counts_for_less_than_a_scalar_tensor(other, dtype):
    nodes = [
        node("aten.sym_numel.default", sym_int("n"), self="x"),
        node("aten.add.Tensor", "y", self="x", other=other),
    ]
    assert answers(entries(dict(x=tensor_type([], 4)), nodes, "y"))["y"].startswith(f"{dtype}[]")


def test_a_plain_attribute_may_be_computed():
    nodes = [
        node("aten.sym_size.int", sym_int("one"), self="x", dim=0),
        node("aten.sym_size.int", sym_int("n"), self="x", dim=sym_int("one")),
        node("aten.sum.dim_IntList", "y", self="x", dim={"as_none": True}),
    ]
    found = answers(entries(dict(x=tensor_type([1, "s0"])), nodes, "y"))
    assert (found["n"], found["y"]) == ("int64[] = [x_1]", "float32[]")


def test_a_stored_shape_is_a_claim_and_no_source():
    nodes = [node("aten.add.Tensor", "y", self="x", other=1), node("mine.f.default", "z", x="y")]
    claims = dict(y=tensor_type([5], INT64), z=tensor_type([5]))
    files = entries(dict(x=tensor_type(["s0"])), nodes, "z", claims=claims)
    report = symshape.infer(zipped(files)).to_dict()
    assert report["values"]["y"]["shape"] == ["x_0"] and report["values"]["z"]["shape"] is None
    assert any("declares y as int64" in warning for warning in report["warnings"])


def after_writing_to(target):
    nodes = [
        node("aten.add.Tensor", "base", self="table", other=1),
        node("aten.view.default", "view", self="base", size=sizes(-1)),
        node("aten.add_.Tensor", "written", self=target, other=10),
        node("aten.add.Tensor", "y", self="base", other=0),
    ]
    return answers(entries({}, nodes, "y", dict(table=[3, 5])))


def test_a_write_gives_its_target_a_new_value():
    assert after_writing_to("base")["y"] == "int64[2] = [14, 16]"


def test_a_write_through_a_view_makes_the_contents_of_its_base_unknown():
    found = after_writing_to("view")
    assert found["written"] == "int64[2] = [14, 16]"
    assert found["y"].startswith("int64[2] = [") and found["y"] != found["base"]


def test_a_buffer_that_is_written_has_no_known_contents():
    assert after_writing_to("table")["table"] == "int64[2]"


def test_a_subgraph_is_a_region_whose_writes_show_outside():
    body = graph(["a"], [node("aten.add_.Tensor", "b", self="a", other=1)], ["b"])
    wrapper = dict(flag={"as_bool": False}, body={"as_graph": {"graph": body}}, operand="base")
    nodes = [
        node("aten.add.Tensor", "base", self="table", other=1),
        node("higher_order.wrap_with_set_grad_enabled", "z", **wrapper),
        node("aten.add.Tensor", "y", self="base", other=0),
    ]
    files = entries({}, nodes, "y", dict(table=[3, 5]))
    op = symshape.load(zipped(files)).value("z").defining_op
    assert dict(op.attributes) == {"groups": (1,), "options": (False,)}
    assert [inner.name for inner in op.regions[0].block.ops] == ["aten.add_.Tensor"]
    assert answers(files)["y"] != "int64[2] = [4, 6]"


@pytest.mark.parametrize("verb", ["annotate", "simplify"])
def test_the_format_is_not_written(verb, command, tmp_path):
    (path := tmp_path / "model.pt2").write_bytes(zipped(halves()))
    status, _, error = command(verb, str(path), "-o", str(tmp_path / "out.pt2"))
    assert status and "read but not written" in error


def test_a_change_of_shape_in_place_reaches_what_may_be_the_same_tensor():
    nodes = [
        node("aten.contiguous.default", "same", self="x"),
        node("aten.view.default", "view", self="x", size=sizes(-1)),
        node("aten.unsqueeze_.default", "wider", self="same", dim=0),
        node("aten.add.Tensor", "y", self="x", other=0),
        node("aten.add.Tensor", "z", self="view", other=0),
    ]
    found = answers(entries(dict(x=tensor_type([3])), nodes, "y"))
    assert (found["y"], found["z"]) == ("float32[?]", "float32[3]")


def test_a_write_to_the_result_of_an_op_without_a_rule_may_reach_its_operands():
    nodes = [
        node("aten.add.Tensor", "base", self="table", other=1),
        node("aten.new_kind_of_view.default", "view", self="table", other="base"),
        node("aten.add_.Tensor", "written", self="view", other=10),
        node("aten.add.Tensor", "y", self="base", other=0),
    ]
    assert "[4, 6]" not in answers(entries({}, nodes, "y", dict(table=[3, 5])))["y"]


@pytest.mark.parametrize(
    ("other", "expected"), [(6, "[?]"), (8, "float64[?]"), (INT64, "float64[?]")]
)
def test_a_type_that_depends_on_an_unknown_rank_is_unknown(other, expected):
    """A float64 scalar yields to a float16 vector, and a float64 vector does not."""
    nodes = [
        node("aten.contiguous.default", "same", self="x"),
        node("aten.unsqueeze_.default", "wider", self="same", dim=0),
        node("aten.add.Tensor", "y", self="x", other="z"),
    ]
    inputs = dict(x=tensor_type([3], 8), z=tensor_type([3], other))
    assert answers(entries(inputs, nodes, "y"))["y"] == expected


@pytest.mark.parametrize(("most", "lines"), [(9, ["x_0 <= 9"]), (2**63 - 2, [])])
def test_an_assertion_is_a_requirement_unless_every_size_meets_it(most, lines):
    fits = {"as_sym_bool": {"as_name": "fits"}}
    nodes = [
        node("aten.sym_size.int", sym_int("n"), self="x", dim=0),
        node("_operator.le", fits, a=sym_int("n"), b=most),
        node("aten._assert_scalar.default", None, self=fits, assert_msg={"as_string": ""}),
    ]
    found = symshape.infer(zipped(entries(dict(x=tensor_type(["s0"])), nodes, "x"))).to_dict()
    assert [line["expr"] for line in found["constraints"]] == lines
