"""Which buffers the peak counts."""

import pytest

import symshape
from tests.evaluation.test_compute import one_op


def memory(model, **choices):
    return symshape.evaluate_model(model, **choices)["memory"]


def test_a_view_takes_no_memory_and_keeps_its_source_alive(graph):
    model = graph("""g (float[1, 1] x) => (float[?, ?] y) <int64[2] big = {10, 10}> {
        a = Expand(x, big) flat = Flatten<axis = 0>(a) same = Identity(flat)
        b = Neg(same) y = ReduceSum(b) }""")
    assert memory(model)["peak"] == 4 + 400 + 400


def test_the_caller_holds_the_inputs(graph):
    model = graph("g (float[100] x) => (float[?] y) { a = Neg(x) y = Neg(a) }")
    assert memory(model)["peak"] == 3 * 400


def test_a_constant_op_is_a_weight(graph):
    model = graph("""g (float[2] x) => (float[?] y) {
        w = Constant<value = float[2] {1, 2}>() y = Add(x, w) }""")
    assert (memory(model)["peak"], memory(model)["weights"]) == (16, 8)


@pytest.mark.parametrize(("op", "buffers"), [("relu", 3), ("relu_", 2)])
def test_an_op_in_place_makes_no_buffer(op, buffers):
    build = symshape.Builder()
    build.output(build.op(f"paddle.{op}", build.op("paddle.tanh", build.input("x", [100]))))
    assert memory(build.program)["peak"] == buffers * 400


def test_a_list_holds_its_items_without_copying_them():
    build = symshape.Builder()
    x = build.input("x", [100])
    items = [build.op("paddle.tanh", x), build.op("paddle.relu", x)]
    build.output(build.op("paddle.concat", build.op("builtin.combine", *items), axis=0))
    assert memory(build.program)["peak"] == 5 * 400


@pytest.mark.parametrize(("mask", "scores"), [("", 0), (', "", m', 4 * 2 * 8 * 512 * 512)])
def test_attention_holds_its_scores_unless_it_works_in_tiles(mask, scores):
    op = f"com.microsoft.MultiHeadAttention <num_heads = 8> (x, x, x{mask})"
    peak = memory(one_op(op, x=[2, 512, 64], m="int32[2, 512]"))["peak"]
    assert scores < peak < scores + 7 * 4 * 2 * 512 * 64


def test_a_decided_branch_lies_within_the_range_of_the_open_one(graph):
    model = graph("""g (float[n] x) => (float[?] y) <int64 five = {5}> {
        count = Size(x) c = Greater(count, five) u = Neg(x) v = Neg(x)
        y = If(c) <
            then_branch = t () => (float[?] a) { h = Add(u, u) k = Neg(h) a = Neg(k) },
            else_branch = e () => (float[?] b) { b = Identity(v) }> }""")
    ends = memory(model)["peak"]
    for n, buffers in (4, 4), (100, 5):
        lo, hi = (symshape.evaluate(symshape.parse_dim(ends[end]), {"n": n}) for end in ends)
        assert lo <= memory(model, sizes={"n": n})["peak"] == buffers * 4 * n + 1 <= hi


def test_a_function_counts_like_its_body(graph):
    text = "g (float[100] x) => (float[?] y) { a = Neg(x) %s }"
    function = '<domain: "f", opset_import: ["": 18]> twice (p) => (r) { q = Neg(p) r = Neg(q) }'
    called = graph(text % "y = f.twice(a)" + function)
    assert memory(called)["peak"] == memory(graph(text % "b = Neg(a) y = Neg(b)"))["peak"] == 1200


def test_the_last_trip_bounds_what_a_loop_grows(graph):
    model = graph("""g (float[100] x) => (float[?] y) <int64 steps = {9}> {
        y = Loop(steps, "", x) <body = b (int64 i, bool go, float[?] s) => (bool on, float[?] t) {
            on = Identity(go) t = Concat<axis = 0>(s, x) }> }""")
    assert (1 + 9 + 10) * 400 <= memory(model)["peak"]["max"] <= (1 + 9 + 10 + 10) * 400 + 9
