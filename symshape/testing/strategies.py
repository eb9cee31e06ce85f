"""Hypothesis strategies for the arguments of ops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from math import prod
from typing import Any, TypeAlias

import ml_dtypes  # noqa: F401  (teaches NumPy the names bfloat16, int4, ...)
import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from infer_rules import DType
from infer_rules.core.signature import OpInfo, Param, Role
from symshape.runtimes.results import Answer
from symshape.testing.examples import RuleLike, example_of, resolved
from symshape.testing.oracles import RUNTIME, Oracle, ask, fitted

Span: TypeAlias = int | tuple[int, int]  # one number, or the least and the greatest
Sizes: TypeAlias = tuple[int, ...]

_USUAL_DTYPES = ("float32", "float64", "int32", "int64", "bool")
_DEFAULT_DTYPES = (*_USUAL_DTYPES, "uint8", "complex64")


def _ends(span: Span) -> tuple[int, int]:
    return (span, span) if isinstance(span, int) else (span[0], span[1])


@cache
def _sizes(lo: int, hi: int) -> st.SearchStrategy[int]:
    """Zero is rare, or most tensors of a high rank would be empty."""
    positive = list(range(max(lo, 1), hi + 1))
    return st.sampled_from(positive * 2 + [0] * (lo == 0)) if hi < 64 else st.integers(lo, hi)


@cache
def _shapes(rank: tuple[int, int], sizes: tuple[int, int]) -> st.SearchStrategy[Sizes]:
    size = _sizes(*sizes)
    return st.one_of([st.tuples(*[size] * n) for n in range(rank[0], rank[1] + 1)])


def shapes(rank: Span = (0, 4), sizes: Span = (0, 5)) -> st.SearchStrategy[Sizes]:
    """Tuples of sizes."""
    return _shapes(_ends(rank), _ends(sizes))


def broadcastable_shapes(
    count: int = 2, rank: Span = (0, 4), sizes: Span = (0, 5)
) -> st.SearchStrategy[tuple[Sizes, ...]]:
    """`count` shapes that broadcast together."""
    return _broadcastable(count, _ends(rank), _ends(sizes))


@cache
@st.composite
def _broadcastable(
    draw: st.DrawFn, count: int, rank: tuple[int, int], sizes: tuple[int, int]
) -> tuple[Sizes, ...]:
    whole = draw(_shapes(rank, sizes))
    found = []
    for _ in range(count):
        dropped = draw(st.integers(0, len(whole) - rank[0])) if draw(st.booleans()) else 0
        found.append(tuple([1 if draw(_RARELY) else size for size in whole[dropped:]]))
    return tuple(found)


_RARELY = st.sampled_from([False, False, False, True])


@cache
def axes(rank: int) -> st.SearchStrategy[int]:
    """An axis, counted from either end. A scalar gets 0 and -1, which Paddle often accepts."""
    return st.integers(-max(rank, 1), max(rank, 1) - 1)


def dtypes(*names: str) -> st.SearchStrategy[str]:
    """Names of element types: these, or by default the five that most kernels have."""
    return st.sampled_from([str(name) for name in names] or _USUAL_DTYPES)


def tensors(
    shape: Sequence[int] | st.SearchStrategy[Sizes] | None = None,
    dtype: Any = "float32",
    *,
    rank: Span = (0, 4),
    sizes: Span = (0, 5),
    elements: tuple[float, float] | st.SearchStrategy[Any] | None = None,
) -> st.SearchStrategy[NDArray[Any]]:
    """NumPy arrays. `shape` and `dtype` may be strategies.

    `elements` is a strategy, or the least and the greatest. By default floats lie in (0, 1), where
    most functions are defined, and integers in [-4, 4].
    """
    if shape is None:
        shape = shapes(rank, sizes)
    return _tensors(
        shape if isinstance(shape, st.SearchStrategy) else tuple(shape),
        dtype,
        tuple(elements) if isinstance(elements, list) else elements,
    )


@lru_cache(4096)  # making a strategy costs more than drawing from it
@st.composite
def _tensors(draw: st.DrawFn, shape: Any, dtype: Any, elements: Any) -> NDArray[Any]:
    shape = tuple(draw(shape)) if isinstance(shape, st.SearchStrategy) else shape
    dtype = draw(dtype) if isinstance(dtype, st.SearchStrategy) else dtype
    kind = np.dtype(str(dtype) if isinstance(dtype, str) else dtype)
    if isinstance(elements, st.SearchStrategy):
        return np.array([draw(elements) for _ in range(prod(shape))], kind).reshape(shape)
    return filled(shape, kind, draw(_SEEDS), elements)


_SEEDS = st.integers(0, 255)


def filled(
    shape: Sizes, dtype: np.dtype[Any], seed: int, elements: tuple[float, float] | None = None
) -> NDArray[Any]:
    """Random contents from one seed, which costs far less than drawing each element."""
    random, kind = np.random.default_rng(seed), DType(dtype.name)
    if kind.is_float or kind.is_complex:
        lo, hi = elements or (0.0625, 0.9375)
        return np.asarray(random.uniform(lo, hi, shape)).astype(dtype)
    if kind is DType.STRING:
        return np.asarray(random.choice(["a", "b c", "Dd", ""], shape)).astype(object)
    lo, hi = elements or (max(kind.limits[0], -4), min(kind.limits[1], 4))
    numbers = random.integers(int(lo), max(int(lo), int(hi)), shape, endpoint=True)
    return np.asarray(numbers).astype(dtype)


def default_arguments(
    rule: RuleLike, oracle: Oracle = RUNTIME, /, **fixed: Any
) -> st.SearchStrategy[dict[str, Any]]:
    """Arguments for a simple op, from its signature. `fixed` gives values or strategies for some.

    Operands broadcast together and share one of the element types that the oracle accepts.
    """
    info = resolved(rule)[0].info
    fixed = {name: value for name, value in fixed.items() if name in info.index}

    @st.composite
    def arguments(draw: st.DrawFn) -> dict[str, Any]:
        chosen = {n: draw(v) if isinstance(v, st.SearchStrategy) else v for n, v in fixed.items()}
        if not accepted:
            accepted.extend(_accepted_dtypes(rule, oracle, info, chosen))
        dtype = draw(st.sampled_from(accepted))
        operands = [param for param in info.having(Role.OPERAND) if param.required]
        counts = [draw(st.integers(1, 3)) if param.is_list else 1 for param in operands]
        group = list(draw(broadcastable_shapes(max(sum(counts), 1))))
        if draw(st.booleans()):
            group = [group[0]] * len(group)
        elif draw(_RARELY):
            group[-1] = draw(shapes())
        found: dict[str, Any] = {}
        rank = len(group[0])
        for param, count in zip(operands, counts, strict=True):
            arrays = [draw(tensors(group.pop(0), dtype)) for _ in range(count)]
            found[param.name] = arrays if param.is_list else arrays[0]
        for param in info.having(Role.MUTABLE, Role.ATTRIBUTE):
            found[param.name] = draw(_attribute(param, rank))
        return found | chosen

    accepted: list[str] = []
    return arguments()


def _plainest(param: Param) -> Any:
    """A value for an attribute that has no default."""
    if param.type.endswith(("[]", "IntArray")):
        return [0]
    kinds = {"bool": False, "str": "", "DataType": "float32", "Place": None, "Type": None}
    return kinds.get(param.type, 1 if "int" in param.type else 0.5)


def _attribute(param: Param, rank: int) -> st.SearchStrategy[Any]:
    usual = st.just(_plainest(param) if param.required else None)
    if param.type == "bool":
        return usual | st.booleans()
    if param.name in ("axis", "axes", "dim", "dims") and param.default != -1:
        is_list = param.type in ("int[]", "IntArray")
        return usual | (st.lists(axes(rank), max_size=2) if is_list else axes(rank))
    return usual


def _accepted_dtypes(
    rule: RuleLike, oracle: Oracle, info: OpInfo, chosen: dict[str, Any]
) -> list[str]:
    def accepts(dtype: str) -> bool:
        one = np.ones((2, 2), dtype)
        given = {
            p.name: _plainest(p) if p.role is not Role.OPERAND else [one] if p.is_list else one
            for p in info.params
            if p.required
        }
        reply = ask(oracle, fitted(example_of(rule, given | chosen), oracle))
        return isinstance(reply, Answer) and not reply.lax

    candidates = _DEFAULT_DTYPES if oracle is RUNTIME else ("float32",)
    return list(filter(accepts, candidates)) or ["float32"]
