import gzip
import json
import shutil
import subprocess
from pathlib import Path

import onnx
import pytest
from hypothesis import given, settings

import symshape
from constraints import SymbolicBounds
from symshape.cli import main
from tests.constraints.formulas import GRID, SYMBOLS, meaning, parsed, sizes
from tests.formats.models import onnx_model
from tests.generation.languages import RefusedError, in_c, in_python
from tests.rules.elementwise.test_float_models import GRID_OF_TOKENS

ROOT = Path(__file__).parents[2]
CASES = sorted(path.parent for path in ROOT.glob("../shared/corpus/*/*/truth.json.gz"))
needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(params=[in_python, pytest.param(in_c, marks=needs_cc)], ids=["python", "c"])
def generate(request, tmp_path):
    return lambda model, **choices: request.param(model, tmp_path, **choices)


def test_shapes_come_out_and_a_broken_condition_is_named(generate):
    shapes = generate(ROOT / "examples/unet.onnx")
    assert shapes({"image": (2, 3, 32, 48)}) == {"mask": (2, 1, 32, 48), "tokens": (2, 6, 4)}
    for shape, cause in [
        ((2, 3, 40, 48), "Concat skip requires h % 16 == 0"),
        ((2, 4, 32, 48), "axis 1 of image must be 3"),
        ((2, 3, 32), "must have 4 sizes"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            shapes({"image": shape})


def test_a_run_time_attribute_binds_at_each_call(generate):
    shapes, inputs = generate(ROOT / "examples/sampler.json"), {"logits": (2, 5, 50), "count": ()}
    assert [shapes(inputs, {"count": [k]})["fetch_name_0"] for k in (1, 7)] == [(2, 1), (2, 7)]
    with pytest.raises(RefusedError, match="enough classes"):
        shapes(inputs, {"count": [51]})
    with pytest.raises(RefusedError, match="contents of count are missing"):
        shapes(inputs)


def test_an_input_with_a_default_may_be_left_out(generate):
    body = "(float[n, 6] x, int64[2] target) => (float[?, ?] y) { y = Reshape(x, target) }"
    shapes = generate(onnx_model(body, target=[-1, 3]))
    assert shapes({"x": (2, 6)})["y"] == (4, 3)
    assert shapes({"x": (2, 6), "target": (2,)}, {"target": [6, -1]})["y"] == (6, 2)


def test_a_size_from_contents_gets_an_upper_bound(generate):
    body = "(float[a, b] x) => (int64[?, ?] y) { at = NonZero(x)  y = Concat<axis = 1>(at, at) }"
    assert generate(onnx_model(body))({"x": (3, 5)})["y"] == (2, range(31))


def test_text_from_the_model_stays_text(generate):
    name = "\"'*/ ??/\\\n'''${p} \u9577"
    build = symshape.Builder()
    build.output(build.op("onnx.Relu", build.input(name, [name])), name * 2)
    assert generate(build.program)({name: (3,)}) == {name * 2: (3,)}


def with_sizes(*formulas):
    """A program whose output has these sizes, over the sizes a and b and the number k."""
    build = symshape.Builder()
    build.input("x", [SYMBOLS["a"], SYMBOLS["b"]])
    build.input("k", [], "int64")
    k = build.program.inputs["k"].declared.data[0]
    build.output(y := build.weight([]), "y")
    y.declared = symshape.Tensor(
        [symshape.substitute(f, {"k": k}) for f in formulas], y.declared.dtype
    )
    return build.program


def test_division_keeps_pythons_meaning(generate):
    texts = ["k // 4", "k % 4", "(a - 9) // k", "a % k", "k // b if b > 0 else min(k, a)"]
    shapes = generate(with_sizes(*[symshape.parse_dim(text, SYMBOLS) for text in texts]))
    for point in (point for point in GRID if point["k"]):
        found = shapes({"x": (point["a"], point["b"]), "k": ()}, {"k": [point["k"]]})
        assert found["y"] == tuple(meaning(text)(point) for text in texts)


@needs_cc
def test_c_reports_overflow_and_division_by_zero(tmp_path):
    a, b, _ = SYMBOLS.values()
    shapes = in_c(with_sizes(a * a, a // b), tmp_path)
    for x, status in ((2**32, 1), 2), ((1, 0), 3):
        with pytest.raises(RefusedError, match=f"status {status}"):
            shapes({"x": x, "k": ()})


@settings(max_examples=5 * settings().max_examples)
@given(sizes)
def test_an_enclosure_holds_every_value(text):
    a, _, _ = SYMBOLS.values()
    lo, hi = SymbolicBounds({"b": (1, a + 1), "k": (-2, None)})(parsed(symshape.parse_dim, text))
    for point in GRID:
        value = meaning(text)(point)
        if value is not None and 1 <= point["b"] <= point["a"] + 1 and point["k"] >= -2:
            least, most = (symshape.evaluate(end, {"a": point["a"]}) for end in (lo, hi))
            assert least is None or least <= value
            assert most is None or value <= most


def test_an_enclosure_allows_for_a_negative_divisor():
    x, d = symshape.symbol("x", -9, -5), symshape.symbol("d", -2, 0)
    _, hi = SymbolicBounds({"x": (-9, -5)})(x // d)
    assert hi is None or symshape.evaluate(hi, {"d": -1}) >= 9


def test_the_command_warns_of_an_op_whose_conditions_are_missing(tmp_path, capsys):
    text = '<ir_version: 9, opset_import: ["": 18]> g (float[n] x) => (float[?] y) {y = my.Op(x)}'
    onnx.save(onnx.parser.parse_model(text), path := tmp_path / "model.onnx")
    assert main(["codegen", str(path)]) == 0
    assert "my.Op has no rule" in capsys.readouterr().err


def test_a_c_file_gets_c(tmp_path):
    out = tmp_path / "shapes.c"
    assert (
        main(["codegen", str(Path(__file__).parents[2] / "examples/unet.onnx"), "-o", str(out)])
        == 0
    )
    assert "model_shapes(" in out.read_text()


def test_upper_bounds_reach_through_sums():
    build = symshape.Builder()
    build.input("x", ["batch", "past len", "seq"])
    bounds = symshape.upper_bounds(build.program, assume=["past_len + seq <= 128", "seq >= 1"])
    assert bounds == {"past len": 127, "seq": 128}


def arguments(inputs):
    contents = {name: given["data"] for name, given in inputs.items() if "data" in given}
    return {name: given["shape"] for name, given in inputs.items()}, contents


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_real_models_where_a_corpus_is_at_hand(generate, case):
    truth = json.loads(gzip.decompress((case / "truth.json.gz").read_bytes()))
    shapes = generate(next(case.glob("model.*")), all_values=True)
    for run in truth["runs"]:
        found = shapes(*arguments(run["inputs"]))
        for name, true in run["shapes"].items():
            pairs = [(found.get(name), true)]
            if true and isinstance(true[0], list):
                items = [
                    found.get(f"{name}[{i}]", found.get(f"{name}[]")) for i in range(len(true))
                ]
                pairs = [*zip(items, true, strict=True)]
                pairs += [(found.get(f"{name}.length", [len(true)]), [len(true)])]
            for claim, size in (pair for both in pairs for pair in zip(*both, strict=True)):
                loose = claim is None or (isinstance(claim, range) and size in claim)
                assert claim == size or (loose and truth.get("data_dependent")), name
    for bad in truth.get("rejected", []):
        with pytest.raises(RefusedError):
            shapes(*arguments(bad["inputs"]))


def test_what_follows_from_a_size_found_at_run_time_is_checked(generate):
    body = """(float[a, b] x) => (int64[?, ?] y) {
        at = NonZero(x)
        y, order = TopK(at, three)
    }"""
    shapes = generate(onnx_model(body, three=[3]))
    assert shapes({"x": (1, 3)})["y"] == (2, 3)
    with pytest.raises(RefusedError, match=r"requires a\*b >= 3"):
        shapes({"x": (2, 1)})


def test_a_symbol_without_an_axis_of_its_own_is_solved_for(generate):
    model = onnx_model("(float[?] x) => (float[?] y) { y = Concat<axis = 0>(x, x) }")
    shapes = generate(model, shapes={"x": ["2*k + 3"]}, assume="k <= 5")
    assert shapes({"x": (7,)})["y"] == (14,)
    for size, cause in (8, "must be 2.k"), (1, "k >= 0"), (15, "k <= 5 is declared"):
        with pytest.raises(RefusedError, match=cause):
            shapes({"x": (size,)})


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_cpp_links_with_one_model_and_includes_two_more(tmp_path):
    for prefix in "abc":
        source = symshape.codegen(ROOT / "examples/unet.onnx", "c", prefix=prefix)
        (tmp_path / f"{prefix}.c").write_text(source)
    includes = "".join(f'#include "{prefix}.c"\n' for prefix in "aabbc")
    (tmp_path / "main.cpp").write_text(f"""#define A_DECLARATIONS_ONLY
    {includes}
    int main() {{
        const int64_t image[] = {{1, 3, 32, 48}};
        const a_input inputs[] = {{{{4, image, NULL}}}};
        a_shape results[A_RESULTS];
        return a_shapes(inputs, results, NULL) == A_OK ? (int)results[0].sizes[3] : 0;
    }}""")
    subprocess.run(["cc", "-c", "a.c"], cwd=tmp_path, check=True)
    subprocess.run(["c++", "-Wall", "-Werror", "main.cpp", "a.o"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 48


def test_a_size_in_an_arm_that_is_not_taken_may_divide_by_zero(generate):
    body = """(float[a] x, int64[1] k, bool folds) => (float[?] y) {
        y = If(folds)<
            then_branch = folding () => (float[?] flat) {
                target = Concat<axis = 0>(k, rest)
                rows = Reshape<allowzero = 1>(x, target)
                flat = Reshape(rows, rest)
            },
            else_branch = plain () => (float[?] same) { same = Neg(x) }>
    }"""
    shapes = generate(onnx_model(body, rest=[-1]), all_values=True)
    inputs = {"x": (6,), "k": (1,), "folds": ()}
    assert shapes(inputs, {"k": [0], "folds": [0], "rest": [-1]})["y"] == (6,)
    assert shapes(inputs, {"k": [2], "folds": [1], "rest": [-1]})["rows"] == (2, 3)


def test_a_root_is_computed_and_a_count_that_is_no_square_is_refused(generate):
    shapes = generate(onnx_model(GRID_OF_TOKENS, eight=[8]))
    for side in 1, 14, 1448:
        assert shapes({"x": (2, side * side, 8)})["y"] == (2, side, side, 8)
    with pytest.raises(RefusedError, match="as many elements"):
        shapes({"x": (2, 195, 8)})
