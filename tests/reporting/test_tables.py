"""A table shows the limits that matter, and says what it leaves out."""

import onnx
import pytest

import symshape
from symshape.evaluation.estimates import Estimator
from symshape.reporting.table import plain

POOL = """g (float[b, 1, h] x) => (float[?, ?, ?] y) <int64[6] pads = {0, 0, 8, 0, 0, 8}> {
    y = Pad<mode = "reflect">(x, pads) }"""
SCALED = """g (float[1, 1, h, w] x) => (float[?, ?, ?, ?] y) <float[4] scales = {1, 1, 0.7, 1.6}> {
    y = Resize(x, "", scales) }"""
LOOKUP = """g (int64[4] ids) => (float[?] y) <float[3] table = {1, 2, 3}> {
    y = Gather(table, ids) }"""


@pytest.fixture
def table(graph, command, tmp_path):
    def run(name, text, *options):
        onnx.save(graph(text), path := tmp_path / "model.onnx")
        status, out, _ = command(name, str(path), *options)
        assert status == 0
        return [" ".join(line.split()) for line in out.splitlines()]

    return run


@pytest.mark.parametrize("name", ["infer", "contract", "eval"])
def test_a_limit_stands_apart_from_its_corner(table, graph, name):
    lines = table(name, POOL)
    assert any(line.startswith("h >= 9 ") for line in lines)
    assert lines[lines.index("Left out") + 1].startswith("b == 0 ")
    assert "b == 0 or h >= 9" in [e["expr"] for e in symshape.contract(graph(POOL))["requirements"]]


def test_a_corner_stays_if_the_input_is_declared_empty(table):
    assert "Left out" not in table("contract", POOL, "--assume", "b == 0")


def test_far_limits_share_the_tightest_line(table, graph):
    limits = [line["expr"] for line in symshape.contract(graph(SCALED))["assumptions"]]
    tightest = min(int(limit.split()[-1]) for limit in limits)
    [line] = [line for line in table("contract", SCALED) if "<=" in line]
    assert line.startswith(f"h, w <= {tightest} ") and "tightest of 2" in line


def test_bounds_stand_with_their_symbol(table):
    lines = table("infer", "g (float[n, m] x) => (int64[?, ?] y) { y = NonZero(x) }")
    assert "Constraints" not in lines
    assert lines[-1].startswith("nonzero_count 0 to m*n NonZero")


def test_what_holds_for_every_element_stands_once(table, tmp_path):
    [line] = [line for line in table("contract", LOOKUP) if "<=" in line]
    assert line.startswith("-3 <= ids[i] <= 2 ")
    summary = table("simplify", LOOKUP, "-o", str(tmp_path / "out.onnx"))
    assert "contract: ids[i] >= -3; ids[i] <= 2" in summary


def test_a_long_cell_does_not_widen_its_column():
    assert plain([("T", [["a", "b"], ["x" * 60, "c"]])]).splitlines()[1] == "  a  b"


def test_an_estimate_has_the_largest_terms():
    peak = symshape.parse_dim("max(64*((h + 3)//4)*(w//4) + 900*h + 7, 3*w)")
    assert Estimator(lambda _: 256).text(peak) == "4*h*w + 900*h"
