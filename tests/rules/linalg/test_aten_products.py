from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes, shapes, tensors
from tests.rules.aten_drawing import aten_dtypes
from tests.rules.aten_layers import (
    counts,
    flags,
    named,
    numbers,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import agrees, agrees_with, checks, documented, needs_torch, ones, refuses
from tests.rules.layout.drawing import rarely

_SIDES = numbers(4, 0, 3)
# The operands of each op, with a letter for each size.
_FIXED = {
    "mm": dict(self="nk", mat2="km"),
    "bmm": dict(self="bnk", mat2="bkm"),
    "mv": dict(self="nk", vec="k"),
    "dot": dict(self="k", tensor="k"),
    "vdot": dict(self="k", other="k"),
    "addmm": dict(self="nm", mat1="nk", mat2="km"),
    "_addmm_activation": dict(self="nm", mat1="nk", mat2="km"),
    "addmv": dict(self="n", mat="nk", vec="k"),
    "addr": dict(self="nm", vec1="n", vec2="m"),
    "addbmm": dict(self="nm", batch1="bnk", batch2="bkm"),
    "baddbmm": dict(self="bnm", batch1="bnk", batch2="bkm"),
    "bilinear": dict(input1="bn", input2="bk", weight="mnk", bias="m"),
}


def _stretching(draw, shape):
    return [1 if draw(rarely) else size for size in shape[draw(rarely) :]]


@checks(*named(" ".join(_FIXED)), *named("addmm_ addmv_ addr_ addbmm_ baddbmm_"))
def test_fixed_ranks(draw, op):
    sizes = dict(zip("bnkm", draw(_SIDES), strict=True))
    letters = _FIXED[op.name.removeprefix("aten.").removesuffix("_")]
    found = {name: ones(*map(sizes.get, axes)) for name, axes in letters.items()}
    if "add" in op.name and op.name != "aten.addbmm_" and all(sizes.values()):
        found["self"] = ones(*_stretching(draw, found["self"].shape))
    return found


@checks("aten._int_mm")
def test_int_mm(draw, op):
    _, n, k, m = draw(_SIDES)
    return dict(self=ones(n, k, dtype="int8"), mat2=ones(k, m, dtype="int8"))


@checks("aten.matmul", "aten.linalg_matmul")
def test_matmul(draw, op):
    (a, b), (_, n, k, m) = draw(broadcastable_shapes(rank=(0, 2), sizes=(0, 3))), draw(_SIDES)
    left, right = (k,) if draw(rarely) else (*a, n, k), (k,) if draw(rarely) else (*b, k, m)
    return dict(self=ones(*left), other=ones(*right))


@checks("aten.linear")
def test_linear(draw, op):
    shape, features = draw(sizes_of((1, 4))), draw(sizes_of(1))[draw(rarely) :]
    bias = perhaps(draw, ones(*_stretching(draw, features)))
    return dict(input=ones(*shape), weight=ones(*features, shape[-1]), bias=bias)


@checks(*named("outer ger kron"))
def test_outer_products(draw, op):
    rank = (0, 3) if "kron" in op.name else 1
    x, y = (draw(tensors(dtype=aten_dtypes, rank=rank, sizes=(0, 3))) for _ in range(2))
    return taking(op, self=x, other=y, vec2=y)


@checks("aten.inner")
def test_inner(draw, op):
    a, b = draw(sizes_of((0, 3))), draw(sizes_of((0, 2)))
    return dict(self=ones(*a), other=ones(*b, *a[-1:] * draw(flags)))


@checks("aten.tensordot")
def test_tensordot(draw, op):
    a, shared, b = (draw(sizes_of((0, 2))) for _ in range(3))
    dims = list(range(len(shared)))
    return dict(
        self=ones(*a, *shared),
        other=ones(*shared[::-1], *b),
        dims_self=[-1 - dim for dim in dims],
        dims_other=dims,
    )


@checks("aten.linalg_vecdot")
def test_vecdot(draw, op):
    a, b = draw(broadcastable_shapes(rank=(0, 3)))
    return dict(x=ones(*a), y=ones(*b), dim=draw(axes(len(a))))


@checks("aten.linalg_multi_dot")
def test_multi_dot(draw, op):
    factors = [list(pair) for pair in pairwise(draw(shapes((3, 5), (0, 3))))]
    factors[0], factors[-1] = factors[0][draw(flags) :], factors[-1][: 1 + draw(flags)]
    return dict(tensors=[ones(*shape) for shape in factors])


@checks("aten.cross", "aten.linalg_cross")
def test_cross(draw, op):
    a, b = draw(sizes_of((0, 2))), draw(sizes_of((0, 1)))
    other = [1 if draw(rarely) else size for size in a]
    return dict(self=ones(*a, 3, *b), other=ones(*other, 3, *b), dim=perhaps(draw, len(a)))


_EQUATIONS = st.sampled_from(
    [
        ("bij,bjk->bik", "bij bjk"),
        ("...ij,...jk", "abij bjk"),
        ("...i,...i->i", "abi bi"),
        ("ii->i", "ii"),
        ("i, j -> ji", "i j"),
        ("kj,ja,a...", "kj ja ab"),
        ("ij->", "ij"),
    ]
)


@checks("aten.einsum")
def test_einsum(draw, op):
    (equation, terms), sizes = draw(_EQUATIONS), dict(zip("abijk", draw(sizes_of(5)), strict=True))
    dtype = draw(dtypes("float32", "int64"))
    operands = [ones(*map(sizes.get, term), dtype=dtype) for term in terms.split()]
    return dict(equation=equation, tensors=operands)


@needs_torch
def test_einsum_without_a_sum_promotes():
    assert agrees("aten.einsum", equation="i,j->ij", tensors=[ones(2, dtype="int64"), ones(3)])


@checks("aten._trilinear")
def test_trilinear(draw, op):
    batch, features, left, right = draw(sizes_of(4))
    return dict(
        i1=ones(batch, left),
        i2=ones(features, left, right),
        i3=ones(batch, right),
        expand1=[1, 3],
        expand2=[0],
        expand3=[1, 2],
        sumdim=[2, 3][draw(flags) :],
    )


def _is_misaligned(arguments):
    """The kernel wants strides of whole 16 bytes, which shapes do not show."""
    return any(not x.size or x.shape[-1] % 4 for x in (arguments["self"], arguments["mat2"]))


@checks("aten._grouped_mm", excused=_is_misaligned)
def test_grouped(draw, op):
    groups, (rows, inner, columns) = draw(counts), (4 * n for n in draw(sizes_of(3, 2)))
    a, b = ([groups] * draw(flags) for _ in range(2))
    offsets = None if a and b else np.full(groups, 4, "int32")
    return dict(self=ones(*a, rows, inner), mat2=ones(*b, inner, columns), offs=offsets)


@documented("transformers.grouped_mm_fallback")
def test_experts():
    valid = dict(input=ones(5, 3), weight=ones(2, 3, 4), offs=np.array([1, 5]))
    assert agrees_with(ones(5, 4), "transformers.grouped_mm_fallback", **valid)
    refuses("transformers.grouped_mm_fallback", valid, weight=ones(3, 4))
