"""Each program is inferred without PyTorch, and then `check` holds the formulas against it."""

import pytest

import symshape
from tests.formats.torch.archives import (
    FLOAT,
    entries,
    higher_order,
    node,
    region,
    sizes,
    sym_int,
    tensor_type,
    tensors,
    zipped,
)
from tests.rules.harness import checked_in_programs

BFLOAT16 = 13
FLAG = {"as_sym_bool": {"as_name": "flag"}}
INPUTS = dict(x=tensor_type(["s0", "s1"]), z=tensor_type(["s2", "s3"]))


def joined(name, *parts):
    return node("aten.cat.default", name, tensors=tensors(*parts))


def rows_of(x, name="rows"):
    return node("aten.sym_size.int", sym_int(name), self=x, dim=0)


def cond():
    pairs = node("aten.view.default", "pairs", self="a", size=sizes(-1, 2))
    arms = region(["a"], [pairs], ["pairs"]), region(["a"], [joined("b", "a", "a")], ["b"])
    large = node("_operator.gt", FLAG, a=sym_int("rows"), b=3)
    return [rows_of("x"), large, higher_order("cond", ["y"], FLAG, *arms, tensors("x"))]


def while_loop():
    is_short = node("_operator.lt", FLAG, a=sym_int("rows"), b=7)
    test = region(["a", "b"], [rows_of("a"), is_short], [FLAG], single=True)
    row = node("aten.sum.dim_IntList", "row", self="b", dim=sizes(0), keepdim={"as_bool": True})
    body = region(["a", "b"], [row, joined("c", "a", "row")], ["c"])
    return [higher_order("while_loop", ["y"], test, body, tensors("x"), tensors("z"))]


def scan():
    """The state grows, which only export would refuse."""
    nodes = [joined("grown", "state", "a"), node("aten.add.Tensor", "sum", self="a", other="b")]
    body = region(["state", "a", "b"], nodes, ["grown", "sum"])
    first = node("aten.sum.dim_IntList", "first", self="x", dim=sizes(0))
    groups = tensors("first"), tensors("x", "z"), tensors()
    return [first, higher_order("scan", ["y", "sums"], body, *groups)]


def map_rows():
    nodes = [node("aten.sum.dim_IntList", "c", self="b", dim=sizes(1)), joined("d", "a", "c")]
    body = region(["a", "b"], nodes, ["d"])
    return [higher_order("map_impl", ["y"], body, tensors("x"), tensors("z"))]


def no_grad():
    body = region(["a", "b"], [joined("c", "a", "b")], ["c"])
    return [higher_order("wrap_with_set_grad_enabled", ["y"], {"as_bool": False}, body, "x", "z")]


PROGRAMS = {
    cond: ["(x_0*x_1)//2 if x_0 >= 4 else 2*x_0", "2 if x_0 >= 4 else x_1"],
    while_loop: ["max(7, x_0)", "x_1"],
    scan: ["(x_0 + 1)*x_1"],
    map_rows: ["x_0", "x_1 + z_0"],
    no_grad: ["x_0 + z_0", "x_1"],
}


def archive(program):
    return zipped(entries(INPUTS, program(), "y"))


@pytest.mark.parametrize(("program", "shape"), PROGRAMS.items())
def test_the_result_has_a_closed_form(program, shape):
    assert symshape.infer(archive(program)).to_dict()["outputs"]["y"]["shape"] == shape


@pytest.mark.parametrize(
    ("program", "runs", "fails"),
    [
        (cond, dict(x_0=3, x_1=3), dict(x_0=5, x_1=3)),
        (while_loop, dict(x_0=7, x_1=2, z_1=3), dict(x_0=6, x_1=2, z_1=3)),
        (scan, dict(x_0=2, z_0=3), dict(x_0=3, z_0=2)),
        (map_rows, dict(x_0=1), dict(x_0=0)),
    ],
)
def test_what_a_region_requires_binds_only_where_it_runs(program, runs, fails):
    assert not symshape.evaluate_model(archive(program), sizes=runs)["violations"]
    assert symshape.evaluate_model(archive(program), sizes=fails)["violations"]


def test_the_values_of_a_loops_test_hold_for_its_first_run_too():
    values = symshape.infer(archive(while_loop)).to_dict()["values"]
    assert values["a"]["shape"][0] == values["rows"]["data"][0]
    (trip,) = {*symshape.symbol_names(size := symshape.parse_dim(values["a"]["shape"][0]))} - {
        "x_0"
    }
    assert symshape.evaluate(size, {"x_0": 5, trip: 0}) == 5


@pytest.mark.needs("torch")
@pytest.mark.parametrize("program", PROGRAMS)
@checked_in_programs(
    "higher_order.cond",
    "higher_order.while_loop",
    "higher_order.scan",
    "higher_order.map_impl",
    "higher_order.wrap_with_set_grad_enabled",
)
def test_pytorch_agrees(program, command, tmp_path):
    (path := tmp_path / "model.pt2").write_bytes(archive(program))
    status, output, error = command("check", str(path))
    assert status == 0, output + error


def autocast(enabled):
    """Autocast lowers the type of a matrix product, and leaves a sum alone."""
    product = node("aten.mm.default", "d", self="a", mat2="a")
    nodes = [node("aten.sum.default", "c", self="a"), product]
    types = dict(a=tensor_type([3, 3]), c=tensor_type([]))
    types["d"] = tensor_type([3, 3], BFLOAT16 if enabled else FLOAT)
    options = {"as_string": "cpu"}, {"as_scalar_type": BFLOAT16}, *[{"as_bool": enabled}] * 2
    body = region(["a"], nodes, ["c", "d"], types)
    wrapper = higher_order("wrap_with_autocast", ["total", "y"], *options, body, "x")
    return zipped(entries(dict(x=tensor_type(["s0", "s0"])), [wrapper], "y"))


@pytest.mark.parametrize("enabled", [True, False])
def test_autocast_casts_the_operands_of_some_ops(enabled):
    values = symshape.infer(autocast(enabled)).to_dict()["values"]
    assert values["y"]["dtype"] == ("bfloat16" if enabled else "float32")
    assert values["total"]["dtype"] == "float32"


@pytest.mark.needs("torch")
@checked_in_programs("higher_order.wrap_with_autocast", "reader.autocast")
def test_pytorch_gives_the_types_of_autocast(command, tmp_path):
    (path := tmp_path / "model.pt2").write_bytes(autocast(True))
    status, output, error = command("check", str(path))
    assert status == 0, output + error


def test_the_cost_of_a_loop_counts_its_test_once_more_than_its_body():
    nodes = while_loop()
    for argument in nodes[0]["inputs"][:2]:
        product = node("aten.mm.default", "product", self="b", mat2="b")
        argument["arg"]["as_graph"]["graph"]["nodes"].append(product)
    sizes = dict(x_0=4, x_1=2, z_0=2, z_1=2)
    found = symshape.evaluate_model(zipped(entries(INPUTS, nodes, "y")), sizes=sizes)
    assert found["compute"]["macs"] == (3 + 4) * 8
