"""Einsum: a product whose axes are named by an equation such as `bij,...jk->bik`."""

import re
from collections import Counter
from collections.abc import Sequence
from math import prod

from constraints import Dim, UndecidedError, broadcast, broadcastable
from infer_rules import (
    Context,
    DType,
    ModelError,
    Null,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    aten,
    onnx,
    paddle,
)
from infer_rules.elementwise.promotion import result_type

_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")

Label = str | int  # a letter, or a place within the ellipsis counted from its end


def _parts(term: str) -> tuple[str, bool, str]:
    """The letters before an ellipsis, whether there is one, and the letters after it."""
    found = _TERM.fullmatch(term)
    if found is None:
        raise ModelError(f"the term {term[:40]!r} must be letters with at most one ellipsis")
    return found[1], bool(found[2]), found[3]


def _operand_labels(term: str, rank: int) -> list[Label]:
    before, has_ellipsis, after = _parts(term)
    spare = rank - len(before) - len(after)
    if spare < 0 or (spare and not has_ellipsis):
        raise ShapeError(f"the term {term[:40]!r} does not fit an operand of rank {rank}")
    return [*before, *range(-spare, 0), *after]


def _result_labels(term: str | None, operands: list[list[Label]]) -> list[Label]:
    """Without a term: the ellipsis, and then the letters that stand once, in ASCII order."""
    counts = Counter(label for labels in operands for label in labels)
    ellipsis = sorted(label for label in counts if isinstance(label, int))
    if term is None:
        return [*ellipsis, *sorted(k for k, n in counts.items() if isinstance(k, str) and n == 1)]
    before, has_ellipsis, after = _parts(term)
    if missing := [letter for letter in before + after if letter not in counts]:
        raise ModelError(f"the result's label {missing[0]} stands in no operand")
    return [*before, *(ellipsis if has_ellipsis else ()), *after]


def _require_plain_ellipsis(labels: list[list[Label]], result: list[Label]) -> None:
    """Only PyTorch lines up ellipses of different lengths, and sums over their axes."""
    spans = {sum(isinstance(label, int) for label in named) for named in labels} - {0}
    if len(spans) > 1:
        raise ShapeError("it requires that each ellipsis stands for the same number of axes")
    if spans and -1 not in result:
        raise ShapeError("it requires that the result keeps the axes of the ellipsis")


def _labels(equation: str, operands: Sequence[Tensor]) -> tuple[list[list[Label]], list[Label]]:
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(operands):
        raise ModelError(f"the equation has {len(terms)} terms for {len(operands)} operands")
    labels = [_operand_labels(term, x.rank) for term, x in zip(terms, operands, strict=True)]
    return labels, _result_labels(right if arrow else None, labels)


def _result_shape(
    ctx: Context, operands: Sequence[Tensor], labels: list[list[Label]], result: list[Label]
) -> Shape:
    """Sizes with one label broadcast, even where they are summed over."""
    sizes: dict[Label, dict[Dim, None]] = {}
    for x, named in zip(operands, labels, strict=True):
        for label, size in zip(named, x.shape, strict=True):
            sizes.setdefault(label, {})[size] = None
    for label, found in sizes.items():
        if len(found) > 1:
            name = label if isinstance(label, str) else "the ellipsis"
            listed = " and ".join(map(str, found))
            ctx.require(broadcastable(*found), f"the sizes {listed} of {name} broadcast")
    return tuple([broadcast(*sizes[label]) for label in result])


def _with_square_diagonals(
    ctx: Context, inputs: Sequence[Tensor], labels: list[list[Label]], result: list[Label]
) -> Tensor:
    if len(set(result)) < len(result):
        raise ModelError("a label stands twice in the equation's result")
    squared = []
    for x, named in zip(inputs, labels, strict=True):
        sides: dict[Label, Dim] = {}
        for label, size in zip(named, x.shape, strict=True):
            sides[label] = ctx.require_equal(sides.get(label, size), size, "a diagonal is square")
        squared.append(Tensor([sides[label] for label in named], x.dtype))
    return Tensor(_result_shape(ctx, squared, labels, result), inputs[0].dtype)


def einsum_macs(operands: Sequence[Tensor], equation: str) -> Dim:
    """The operands are multiplied from left to right. A label that only one has is summed first."""
    labels, result = _labels(equation, operands)
    sizes: dict[Label, Dim] = {}
    for x, named in zip(operands, labels, strict=True):
        for label, size in zip(named, x.shape, strict=True):
            sizes[label] = broadcast(sizes.get(label, size), size)
    last = {label: number for number, named in enumerate([*labels, result]) for label in named}
    count: Dim = 0
    held = set(labels[0])
    for number, named in enumerate(labels[1:], 1):
        kept = {label for label in held.union(named) if last[label] > number}
        if summed := held.intersection(named) - kept:  # Otherwise the product is elementwise.
            count += prod(sizes[label] for label in kept | summed)
        held = kept
    return count


def _transposes(inputs: tuple[Tensor, ...], result: Tensor) -> Dim:
    """onnxruntime may copy the factors of a product into another order, and its result too."""
    return 0 if len(inputs) < 2 else sum(x.nbytes for x in (*inputs, result))


@onnx(
    "Einsum",
    "(Tensor[] inputs, str equation)",
    since=12,
    macs=lambda inputs, equation: einsum_macs(inputs, equation),
    scratch=_transposes,
)
def onnx_einsum(ctx: Context, inputs: tuple[Tensor, ...], equation: str) -> Tensor:
    labels, result = _labels(equation, inputs)
    _require_plain_ellipsis(labels, result)
    return _with_square_diagonals(ctx, inputs, labels, result)


@paddle(
    "einsum",
    "(Tensor[] x, str equation) -> Tensor(out), Tensor[](inner_cache), Tensor[](xshape)",
    macs=lambda x, equation: einsum_macs(x, equation),
)
def paddle_einsum(
    ctx: Context, x: tuple[Tensor, ...], equation: str
) -> tuple[Tensor, list[Null], list[Tensor]]:
    labels, result = _labels(equation, x)
    _require_plain_ellipsis(labels, result)
    shape = _result_shape(ctx, x, labels, result)
    scratch = [Null()] * len(x)  # private to the op and its gradient
    return Tensor(shape, x[0].dtype), scratch, [operand.like() for operand in x]


@aten(
    "einsum",
    "(str equation, Tensor[] tensors, int[] path = none)",
    traits=Trait.PURE | Trait.MAY_RETURN_OPERAND,
    macs=lambda tensors, equation: einsum_macs(tensors, equation),
)
def aten_einsum(ctx: Context, equation: str, tensors: tuple[Tensor, ...]) -> Tensor:
    labels, result = _labels(equation, tensors)
    product = _with_square_diagonals(ctx, tensors, labels, result)
    dtypes = {x.dtype for x in tensors}
    if len(dtypes) == 1 and (product.dtype.is_float or product.dtype.is_complex):
        return product
    if all(label in result for named in labels for label in named):
        return product.like(result_type(*[Tensor(product.shape, dtype) for dtype in dtypes]))
    if dtypes != {DType.INT64}:
        raise UndecidedError("the type of its sums depends on which of them are matrix products")
    return product
