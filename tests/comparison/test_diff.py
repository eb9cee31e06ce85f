"""`diff` proves two models the same, or gives an example that a real run confirms."""

import json
from collections import Counter

import onnx
import pytest

import symshape
from symshape import Builder, ModelError, ShapeError
from tests.comparison.mutants import confirm, judged
from tests.formats.torch.archives import zipped
from tests.formats.torch.test_guards import guarded

ONE = "g (float[n] x) => (float[?] y) <int64[1] zero = {0}, int64[1] flat = {-1}> { %s }"
TWO = "g (float[%s] a, float[%s] b) => (float[?] y) { %s }"
IMAGE = "g (float[1, 1, n] x) => (float[?, ?, ?] y) <float[1, 1, 3] w = {1, 1, 1}> { %s }"
WORDS = "g (int64[n] ids) => (float[?] y) <float[%d] t = {%s}> { y = Gather (t, ids) }"
SWAPPED = "g (float[n, m] x) => (float[?, ?] y) <int64[2] order = {1, 0}> { %s }"
IN_ARM = """
g (int64[n] ids, bool flag) => (float[?] y) <float[%d] t = {%s}> {
    y = If (flag) <
        then_branch = look () => (float[?] a) { a = Gather (t, ids) },
        else_branch = skip () => (float[?] b) { b = Cast <to = 1> (ids) }
    >
}"""
EXPANDED = """
g (float[1, 3] x) => (int64[?, ?] y) <int64[2] to = {%s}> { e = Expand (x, to) y = NonZero (e) }"""


def sliced(*steps, end=2**63 - 1):
    ops = [
        f"s{i} = Constant <value_ints = [{step}]> () v{i + 1} = Slice (v{i}, zero, end, zero, s{i})"
        for i, step in enumerate(steps)
    ]
    first = f"end = Constant <value_ints = [{end}]> () v0 = Identity (x)"
    return ONE % f"{first} {' '.join(ops)} y = Identity (v{len(steps)})"


def positions(count, index="i"):
    """It looks up one of `count` positions for each element."""
    return f"""
    g (float[n] x) => (float[?] y)
    <int64 zero = {{0}}, int64 one = {{1}}, int64[1] k = {{{count}}}> {{
        table = ConstantOfShape (k)
        n = Size (x)
        i = Range (zero, n, one)
        f = Cast <to = 1> (i) s = Sqrt (f) r = Mul (s, s) rounded = Round (r)
        hidden = Cast <to = 7> (rounded)
        y = Gather (table, {index})
    }}"""


def above(threshold, extra=""):
    ops = f"t = Constant <value_float = {threshold}> () {extra} m = Greater (x, t)"
    return ONE % f"{ops} y = Compress (x, m)"


@pytest.fixture
def compare(graph):
    """The verdict and the kinds of difference, once real runs have confirmed every example."""

    def run(old, new, **choices):
        models = graph(old), graph(new)
        found = symshape.diff(*models, **choices)
        for difference in found["differences"]:
            if "example" in difference:
                confirm(*models, difference)
        kinds = {(each["kind"], each.get("accepted_by")) for each in found["differences"]}
        return found["same"], kinds

    return run


SAME, UNDECIDED = (True, set()), (None, set())
OUTPUT, INTERFACE = (False, {("output", "both")}), (False, {("interface", None)})
OLD_IS_WIDER, NEW_IS_WIDER = (False, {("contract", "old")}), (False, {("contract", "new")})
RELU, MYSTERY = ONE % "y = Relu (x)", ONE % "y = my.ops.Mystery (x)"
CASES = {
    "other ops with one formula": (sliced(2, 2), sliced(4), SAME),
    "only long inputs differ": (sliced(1), sliced(1, end=5000), OUTPUT),
    "a shorter table": (positions(512), positions(256), OLD_IS_WIDER),
    "a longer table": (positions(256), positions(512), NEW_IS_WIDER),
    "a limit that is not seen": (positions(8), positions(8, "hidden"), UNDECIDED),
    "two limits that are not seen": (positions(8, "hidden"), positions(9, "hidden"), UNDECIDED),
    "one limit that is not seen": (positions(8, "hidden"), positions(8, "hidden"), SAME),
    "a size becomes fixed": (RELU, RELU.replace("[n]", "[4]"), OLD_IS_WIDER),
    "a renamed input": (RELU, RELU.replace(" x)", " z)").replace("(x)", "(z)"), INTERFACE),
    "another rank": (RELU, RELU.replace("[n]", "[n, m]"), INTERFACE),
    "another element type": (RELU, ONE % "y = Cast <to = 10> (x)", INTERFACE),
    "a tie that changes nothing": (
        TWO % ("n", "n", "y = Relu (a)"),
        TWO % ("n", "m", "y = Relu (a)"),
        SAME,
    ),
    "a tie in both": (TWO % ("n", "n", "y = Relu (a)"), TWO % ("m", "m", "y = Relu (b)"), SAME),
    "a tie in one": (TWO % ("n", "n", "y = Relu (b)"), TWO % ("n", "m", "y = Relu (a)"), OUTPUT),
    "one count": (above(0.5), above(0.5, "unused = Neg (x)"), SAME),
    "two counts": (above(0.5), above(0.7), UNDECIDED),
    "an op without a rule": (RELU, MYSTERY, UNDECIDED),
    "one that no output reads": (RELU, ONE % "z = my.ops.Mystery (x) y = Relu (x)", UNDECIDED),
    "the same one in both": (MYSTERY, MYSTERY, SAME),
    "a window that may overhang": (
        IMAGE % "y = Conv (x, w)",
        IMAGE % "y = MaxPool <kernel_shape = [3]> (x)",
        NEW_IS_WIDER,
    ),
    "a table in one arm": (IN_ARM % (3, "1, 2, 3"), IN_ARM % (2, "1, 2"), UNDECIDED),
    "a target that is spelled otherwise": (EXPANDED % "2, 1", EXPANDED % "2, 3", SAME),
    "a 0 that copies a size": (
        SWAPPED % "y = Transpose (x)",
        SWAPPED % "s = Shape (x) to = Gather (s, order) y = Reshape (x, to)",
        OLD_IS_WIDER,
    ),
    "an assumption against a requirement": (
        IMAGE % "y = Conv <strides = [2]> (x, w)",
        IMAGE % "y = MaxPool <kernel_shape = [3], strides = [2]> (x)",
        NEW_IS_WIDER,
    ),
    "another vocabulary": (WORDS % (3, "1, 2, 3"), WORDS % (2, "1, 2"), INTERFACE),
}


@pytest.mark.parametrize(("old", "new", "expected"), CASES.values(), ids=CASES)
def test_the_verdict(compare, old, new, expected):
    assert compare(old, new) == expected


def test_a_renamed_output_hides_no_other_difference(compare):
    new = sliced(3).replace("y = ", "z = ").replace("] y)", "] z)")
    assert compare(sliced(2), new) == (False, {("interface", None), ("output", "both")})


def test_an_example_is_empty_only_if_it_must_be(graph):
    emptied = ONE % "y = Reshape (x, zero)"
    rows = ONE % "both = Concat <axis = 0> (zero, flat) z = Reshape (x, both) y = Reshape (z, flat)"
    [difference] = symshape.diff(graph(emptied), graph(rows))["differences"]
    assert difference["example"] == {"x": [0]} and difference["only_empty"]
    [difference] = symshape.diff(graph(RELU), graph(RELU.replace("[n]", "[1]")))["differences"]
    assert difference["example"] == {"x": [2]} and not difference["only_empty"]


def test_an_example_gives_the_contents_that_matter(graph):
    text = "g (int64[1] k) => (float[?] y) <int64[1] most = {%d}> { m = Min (k, most) %s }"
    models = [graph(text % (most, "y = ConstantOfShape (m)")) for most in (6, 7)]
    [difference] = symshape.diff(*models)["differences"]
    assert difference["contents"] == {"k": [7]}
    confirm(*models, difference)


def test_weights_that_decide_a_count_are_compared(graph):
    def model(last):
        weights = f"float[20] w = {{{'1, ' * 19}{last}}}"
        ops = "m = Greater (x, w) y = Compress (x, m)"
        return graph(f"g (float[20] x) => (float[?] y) <{weights}> {{ {ops} }}")

    assert [symshape.diff(model(1), model(last))["same"] for last in (1, 2)] == [True, None]


@pytest.mark.parametrize(
    "choices",
    [
        {"assume": "n <= 5000"},
        {"assume": "length <= 9"},
        {"sizes": {"length": 7}},
        {"shapes": {"x": "7"}},
    ],
)
def test_a_choice_may_use_the_names_of_either_model(compare, choices):
    assert compare(sliced(1), sliced(1, end=5000).replace("[n]", "[length]"), **choices) == SAME


def test_a_name_that_neither_model_has_is_refused(graph):
    for choices in {"sizes": {"q": 1}}, {"assume": "q > 1"}, {"untie": "q"}, {"shapes": {"q": "1"}}:
        with pytest.raises(ModelError, match="q"):
            symshape.diff(graph(RELU), graph(RELU), **choices)


def test_a_size_that_neither_model_takes_is_refused_with_the_nearest(unet):
    with pytest.raises(ShapeError, match="240 and 256"):
        symshape.diff(unet, unet, sizes={"h": 250})


def test_a_frozen_default_is_no_input(compare):
    text = "g (float[n] x%s) => (float[?] y) <int64[1] k = {2}> { y = Tile (x, k) }"
    assert compare(text % ", int64[1] k", text % "", freeze_defaults=True) == SAME
    assert ("interface", None) in compare(text % ", int64[1] k", text % "")[1]


def test_sequences_are_compared_by_length_and_items(graph):
    text = "g (seq(float[n]) s, float[3] x) => (seq(float[?]) y) { y = %s }"
    same, longer = graph(text % "Identity (s)"), graph(text % "SequenceConstruct (x)")
    assert symshape.diff(same, graph((text % "Identity (s)").replace("[n]", "[m]")))["same"]
    assert not symshape.diff(same, longer)["same"]


def test_a_stored_declaration_is_a_difference_unless_it_is_assumed(unet):
    narrowed = symshape.annotate(unet, assume="h % 32 == 0")
    [difference] = symshape.diff(unet, narrowed)["differences"]
    assert difference["kind"] == "interface" and "h % 32 == 0" in difference["reason"]
    assert symshape.diff(unet, narrowed, assume="h % 32 == 0")["same"]


@pytest.mark.parametrize("rewrite", [symshape.annotate, symshape.simplify])
def test_a_rewritten_model_is_the_same(unet, sampler, rewrite):
    assert symshape.diff(unet, rewrite(unet))["same"]
    assert symshape.diff(sampler, json.dumps(rewrite(sampler)).encode())["same"]


@pytest.mark.parametrize(("axis", "same"), [(0, True), (1, False)])
def test_formats_are_compared_with_each_other(axis, same):
    old, new = Builder(), Builder()
    x, z = (build.input("x", ["n", "m"], "float32") for build in (old, new))
    old.output(old.op("onnx.Concat", [x, x], axis=0), "y")
    new.output(new.op("paddle.concat", [z, z], axis=axis), "y")
    assert symshape.diff(old.program, new.program, assume=["n >= 1", "m >= 1"])["same"] is same


def test_the_guards_of_two_exports_are_compared():
    wide, narrow = (zipped(guarded(ranges={"s0": (2, most)})) for most in (64, 32))
    [difference] = symshape.diff(wide, narrow)["differences"]
    assert "x_0 <= 32, as a guard" in difference["reason"]
    assert symshape.diff(wide, narrow, assume="x_0 <= 32")["same"]


def test_the_command_prints_a_table_or_the_data(command, graph, tmp_path):
    old, new = (str(tmp_path / name) for name in ("old.onnx", "new.onnx"))
    onnx.save(graph(sliced(2)), old)
    onnx.save(graph(sliced(3)), new)
    status, out, _ = command("diff", old, new)
    assert status == 1 and "on x [3] the old model gives float32[2], and the new float32[1]" in out
    assert json.loads(command("diff", old, new, "--format", "json")[1]) == symshape.diff(old, new)
    assert command("diff", old, old)[0] == 0


def test_real_runs_confirm_what_is_said_of_random_programs():
    verdicts = Counter(found["same"] for found in map(judged, [*range(9, 40), 465]) if found)
    assert verdicts[True] >= 3 and verdicts[False] >= 3
