"""How each size came about."""

import pytest

import symshape
from tests.explanation.models import EXAMPLES, UNET, axis, chain, conditions, parsed


def explained(*args, **choices):
    return symshape.explain(*args, **choices).to_dict()


def test_a_chain_lists_the_ops_that_change_a_size_and_the_fact_that_simplifies_it():
    data = explained(UNET, "quarter")
    height = axis(data, 2)
    assert chain(data, height) == [
        ("quarter", "(h + 3)//4"),
        ("half", "(h + 1)//2"),
        ("image", "h"),
    ]
    assert (height["size"], conditions(height)) == ("h//4", ["h % 16 == 0"])
    assert height["facts"][0]["at"] == "skip"
    assert (chain(data, axis(data, 0)), axis(data, 0)["through"]) == ([("image", "batch")], 3)


def test_equal_constants_are_not_taken_for_one_another():
    data = explained(UNET, "half", shapes={"image": "4,3,16,16"})
    sources = [data["steps"][-1]["part"], *[chain(data, axis(data, i))[-1][0] for i in (0, 1)]]
    assert sources == ["axis 3", "image", "down_weight"]


def test_a_chain_passes_through_the_contents_of_a_shape():
    model = parsed("""g (float[a, b] x) => (float[?, ?] y) {
        s = Shape(x)
        twice = Add(s, s)
        y = ConstantOfShape(twice) }""")
    data = explained(model, "y")
    assert chain(data, axis(data, 1)) == [("twice", "2*b"), ("x", "b")]
    assert data["steps"][axis(data, 1)["step"]]["part"] == "element 1"


def test_a_chain_takes_both_arms_and_the_condition():
    model = parsed("""g (float[n] x, bool flag) => (float[?] y) {
        y = If<then_branch = a () => (float[?] two) { two = Concat<axis = 0>(x, x) },
               else_branch = b () => (float[?] one) { one = Relu(x) }>(flag) }""")
    data = explained(model, "y")
    assert chain(data, axis(data, 0))[1:] == [
        ("two", "2*n"),
        ("x", "n"),
        ("x", "n"),
        ("flag", "flag_0"),
    ]


def test_a_chain_passes_through_a_loop():
    model = parsed("""g (float[n, c] x, float[1, c] row, int64 trips) => (float[?, ?] y) {
        y = Loop<body = b (int64 i, bool go, float[?, ?] so_far) => (bool on, float[?, ?] more) {
            on = Identity(go)
            more = Concat<axis = 0>(so_far, row) }>(trips, , x) }""")
    data = explained(model, "y")
    assert [name for name, _ in chain(data, axis(data, 0))] == ["y", "more", "so_far", "x", "trips"]
    assert chain(data, axis(data, 1)) == [("x", "c")]
    assert [symbol["op"] for symbol in data["symbols"].values()] == ["onnx.Loop"]


def test_a_symbol_is_credited_to_the_op_inside_the_region():
    model = parsed("""g (float[n] x, bool flag) => (int64[?, ?] y) {
        y = If<then_branch = a () => (int64[?, ?] p) { r = Relu(x)
                                                       p = NonZero(r) },
               else_branch = b () => (int64[?, ?] q) { q = NonZero(x) }>(flag) }""")
    [symbol] = explained(model, "p")["symbols"].values()
    assert (symbol["op"], symbol["at"]) == ("onnx.NonZero", "p")


def test_a_paddle_size_leads_to_the_contents_of_an_input():
    data = explained(EXAMPLES / "sampler.json")
    assert len(data["values"]) == 2
    assert chain(data, axis(data, 1)) == [("count", "count_0")]


def test_a_paddle_chain_passes_through_a_list():
    build = symshape.Builder()
    joined = build.op("paddle.concat", [build.input("x", ["a"]), build.input("y", ["b"])], axis=0)
    data = explained(build.program, joined.name)
    assert chain(data, axis(data, 0))[1:] == [("x", "a"), ("y", "b")]


def test_long_and_wide_chains_are_cut():
    build = symshape.Builder()
    x = build.op("onnx.Concat", *[build.input(f"x{i}", [f"n{i}"]) for i in range(30)], axis=0)
    [wide, *sources] = explained(build.program, x.name)["steps"]
    assert (len(sources), wide["omitted_sources"]) == (8, 22)
    one = build.input("one", [1])
    for _ in range(1500):
        x = build.op("onnx.Concat", x, one, axis=0)
    explanation = symshape.explain(build.program, x.name)
    assert len(explanation.to_dict()["steps"]) == 40
    assert "1 source not shown" in str(explanation)


def test_a_shared_step_is_shown_once():
    build = symshape.Builder()
    x = build.input("x", ["n"])
    for _ in range(12):
        x = build.op("onnx.Concat", x, build.op("onnx.Relu", x), axis=0)
    assert len(str(symshape.explain(build.program, x.name)).splitlines()) < 40


def test_a_misspelt_name_is_refused():
    with pytest.raises(symshape.ModelError, match="the nearest is 'tokens'"):
        symshape.explain(UNET, "token")
