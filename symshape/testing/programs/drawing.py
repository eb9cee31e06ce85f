"""Whole random programs, from a source of randomness or as hypothesis strategies."""

from __future__ import annotations

from random import Random
from typing import Any

from hypothesis import strategies as st

import symshape.testing.programs.kinds  # noqa: F401  (it registers the kinds of step)
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal
from symshape.testing.programs.onnx_spelling import as_onnx
from symshape.testing.programs.recipes import Format, Recipe, Type, Value, values_in
from symshape.testing.programs.scope import KINDS, SIZE, TENSOR, Kind, Scope, Sort

MAX_NESTING = 2
LABELS = ("a", "b", "c")


def _kinds(random: Random, format: Format) -> dict[Sort, list[Kind]]:
    """Half of the programs favour a few kinds, so that these meet each other more often."""
    share = random.choice([1, 0.25])

    def weighted(kind: Kind) -> Kind:
        is_favoured = kind.has_regions or random.random() < share
        weight = kind.weight * (share**0.5 if kind.has_regions else 1)
        return kind._replace(weight=weight if is_favoured else weight / 50)

    return {
        sort: [weighted(kind) for kind in kinds if kind.only in (None, format)]
        for sort, kinds in KINDS.items()
    }


def random_recipe(random: Random, format: Format, *, control_flow: bool = True) -> Recipe:
    kinds = _kinds(Random(random.getrandbits(32)), format)
    s = Scope(random, format, MAX_NESTING * control_flow, kinds)
    shapes: dict[Value, list[str | int]] = {}
    for name in "xy"[: s.pick(1, 2)]:
        labels: list[str | int] = [*LABELS, *LABELS, 1, 2, 4]
        shape = [s.pick(*labels) for _ in range(s.pick(1, 2, 2, 3))]
        shapes[s.argument(Type("float32", len(shape)), name)] = shape
    for name, dtype in ("n", "int64"), ("flag", "bool"):
        if s.chance(0.25):
            shapes[s.argument(Type(dtype, 0), name)] = []
    results = [s.changed(s.any(TENSOR), s.pick(1, 2, 3, 4))]
    if s.chance(0.4):
        results.append(s.changed(s.plain_size(), s.pick(1, 2)))
    # Some values that nothing reads become outputs. The others are left for simplify to drop.
    read = {value for step in s.body([]).walk() for value in values_in(step.operands)}
    spare = [x for x in s.pools[TENSOR] + s.pools[SIZE] if x not in read and x not in shapes]
    results += [x for x in spare if s.chance(0.5)]
    return Recipe(format, shapes, s.body(list(dict.fromkeys(results))))


def built(recipe: Recipe) -> Any:
    """A ModelProto, or the bytes of a PIR file. It is a Refusal if Paddle will not build it."""
    if recipe.format == "onnx":
        return as_onnx(recipe)
    return PADDLE.call("symshape.testing.programs.paddle_spelling:as_paddle", recipe)


def _programs(format: Format, control_flow: bool) -> st.SearchStrategy[Any]:
    randoms = st.randoms(use_true_random=False)
    recipes = randoms.map(lambda random: random_recipe(random, format, control_flow=control_flow))
    return recipes.map(built).filter(lambda model: not isinstance(model, Refusal))


def onnx_programs(*, control_flow: bool = True) -> st.SearchStrategy[Any]:
    """Models that compute sizes and use them, in nested branches and loops."""
    return _programs("onnx", control_flow)


def paddle_programs(*, control_flow: bool = True) -> st.SearchStrategy[Any]:
    """Such programs as the bytes of a PIR file, which Paddle builds."""
    return _programs("paddle", control_flow)
