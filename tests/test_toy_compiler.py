"""The example compiler: its code agrees with NumPy, and each decision goes both ways."""

import re
import runpy
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import symshape
from infer_rules.core import registry

EXAMPLE = Path(__file__).parents[1] / "examples/toy_compiler.py"


@pytest.fixture(scope="module")
def compiler():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "_user_rules", {})
        yield SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def built(body, **shapes):
    build = symshape.Builder()
    inputs = [build.input(name, shape) for name, shape in shapes.items()]
    for value in body(lambda name, *operands: build.op(f"mini.{name}", *operands), *inputs):
        build.output(value)
    return build.program


def in_numpy(name, x, y=None):
    if name == "relu":
        return np.maximum(x, 0)
    if name == "broadcast":
        return np.broadcast_arrays(x, y)[0]
    return np.concatenate([x, y]) if name == "concat" else getattr(np, name)(x, y)


def arrays(*shapes):
    random = np.random.default_rng(0)
    return [random.integers(-3, 4, shape).astype(np.float32) for shape in shapes]


def run(source, *inputs):
    exec(source, namespace := {})
    return namespace["run"](*inputs)


def assert_runs(source, body, *shapes):
    inputs = arrays(*shapes)
    for got, wanted in zip(run(source, *inputs), body(in_numpy, *inputs), strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


def assert_refuses(source, reason, *shapes):
    with pytest.raises(ValueError, match=f"break a guard: .*{re.escape(reason)}"):
        run(source, *arrays(*shapes))


def test_the_example_agrees_with_numpy_and_guards_its_inputs(compiler):
    def layers(op, cache, x, weights, bias):
        rows = np.concatenate([cache, x])
        return [np.maximum(rows @ weights + bias + rows, 0) @ weights]

    source = compiler.compile_program(compiler.example(), ["past + seq <= 6"])
    for past, seq, d in product(range(4), repeat=3):
        assert_runs(source, layers, (past, d), (seq, d), (d, d), (d,))
    assert_refuses(source, "the rows have one length", (1, 2), (1, 3), (2, 2), (2,))
    assert_refuses(source, "the shape of weights", (1, 2), (1, 2), (3, 2), (2,))
    assert_refuses(source, "past + seq <= 6", (4, 2), (3, 2), (2, 2), (2,))


def test_ops_are_fused_only_if_their_shapes_are_provably_equal(compiler):
    def apart(op, x, y):
        return [op("relu", x), op("relu", y)]

    def tied_by_a_later_op(op, x, y):
        return [*apart(op, x, y), op("matmul", x, y)]

    source = compiler.compile_program(built(apart, x=["n"], y=["m"]))
    assert source.count("for _i") == 2
    assert_runs(source, apart, 3, 5)
    source = compiler.compile_program(built(tied_by_a_later_op, x=["n"], y=["m"]))
    assert source.count("for _i") == 1
    assert_runs(source, tied_by_a_later_op, 4, 4)


def test_a_broadcast_is_dropped_only_if_it_cannot_expand(compiler):
    def body(op, x, y):
        return [op("relu", op("broadcast", x, y))]

    source = compiler.compile_program(built(body, x=["n"], y=["m"]))
    assert "copyto" in source
    for sizes in (1, 3), (3, 1), (3, 3), (1, 0), (1, 1):
        assert_runs(source, body, *sizes)
    source = compiler.compile_program(built(body, x=["n"], y=["m"]), ["n > 1"])
    assert "copyto" not in source
    assert_runs(source, body, 3, 1)
    assert_refuses(source, "n > 1", 1, 3)
    assert_refuses(source, "broadcast", 3, 2)  # The op is gone, and its check is not.


@pytest.mark.parametrize(
    ("promises", "index"),
    [([], "int64"), ([f"n + m < {2**28}"], "int32"), ([f"n + m <= {2**28}"], "int64")],
)
def test_an_index_is_narrow_only_if_the_count_of_elements_fits(compiler, promises, index):
    def body(op, x, y):
        return [op("relu", op("concat", x, y))]

    source = compiler.compile_program(built(body, x=["n", 8], y=["m", 8]), promises)
    assert re.findall(r"int\d+", source) == [index]
    assert_runs(source, body, (2, 8), (3, 8))


@pytest.mark.parametrize(("promises", "buffers"), [([], 3), (["m <= k"], 2)])
def test_a_dead_buffer_is_reused_only_if_it_is_large_enough(compiler, promises, buffers):
    def body(op, x, a, b):
        return [op("matmul", op("matmul", op("relu", x), a), b)]

    program = built(body, x=["n", "k"], a=["k", 4], b=[4, "m"])
    source = compiler.compile_program(program, promises)
    assert source.count("np.empty") == buffers
    assert_runs(source, body, (2, 5), (5, 4), (4, 3 if promises else 9))


def test_a_buffer_is_not_reused_while_its_value_is_needed(compiler):
    def body(op, x):
        first = op("relu", x)
        second = op("matmul", first, x)
        return [second, op("matmul", op("matmul", op("matmul", second, x), x), first)]

    assert_runs(compiler.compile_program(built(body, x=["n", "n"])), body, (3, 3))


@pytest.mark.parametrize(
    "text", ["min(a, b)//2 != max(a - b, 1)", "a % 3 == 1 or (a >= 2 and b <= 1)", "a*b == 4"]
)
def test_an_emitted_formula_has_the_formulas_value(compiler, text):
    a, b = map(symshape.symbol, "ab")
    formula = symshape.select(symshape.parse_condition(text), a + 7, b)
    for x, y in product(range(5), repeat=2):
        sizes = {"a": x, "b": y}
        assert eval(compiler.emit(formula), {}, sizes) == symshape.evaluate(formula, sizes)
