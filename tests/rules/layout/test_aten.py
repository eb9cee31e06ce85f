from math import prod

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, dtypes, shapes
from tests.rules.aten_drawing import aten_dtypes, integers
from tests.rules.indexing.drawing import nearly
from tests.rules.overloads import (
    any_dim,
    arrays,
    axis_lists,
    checks_overloads,
    flags,
    seldom,
    usual_dtypes,
)

counts = st.integers(0, 3)
offsets = st.integers(-3, 3)


@checks_overloads("view_as reshape_as resize_as")
def test_view_as(draw, op):
    x = draw(arrays())
    other = draw(arrays(draw(nearly(draw(st.permutations([*x.shape, 1]))))))
    return dict(self=x, other=other, the_template=other)


@checks_overloads("_reshape_copy resize")
def test_new_size(draw, op):
    x = draw(arrays())
    return dict(self=x, size=list(draw(nearly(x.shape[::-1]))))


@checks_overloads("view.dtype")
def test_view_dtype(draw, op):
    types = dtypes("int32", "float32", "int64", "uint8")
    return dict(self=draw(arrays(None, types, sizes=(1, 4))), dtype=draw(types))


@checks_overloads("flatten ravel")
def test_flatten(draw, op):
    x = draw(arrays())
    return dict(self=x, start_dim=draw(axes(x.ndim)), end_dim=draw(st.none() | axes(x.ndim)))


@checks_overloads("unflatten")
def test_unflatten(draw, op):
    shape, sizes = list(draw(shapes((1, 3), (0, 3)))), list(draw(shapes((1, 2), (0, 3))))
    shape[dim := draw(axes(len(shape)))] = prod(sizes)
    if draw(flags):
        sizes[draw(axes(len(sizes)))] = -1
    return dict(self=draw(arrays(shape)), dim=dim, sizes=sizes)


# The rank depends on which sizes are 1.
@checks_overloads("squeeze", exact=False)
def test_squeeze(draw, op):
    x = draw(arrays(sizes=(0, 2)))
    return dict(self=x, dim=any_dim(draw, op, x))


@checks_overloads("unsqueeze")
def test_unsqueeze(draw, op):
    x = draw(arrays())
    return dict(self=x, dim=draw(axes(x.ndim + 1)))


@checks_overloads("atleast_1d atleast_2d atleast_3d")
def test_at_least(draw, op):
    return dict(self=draw(arrays()), tensors=draw(st.lists(arrays(), min_size=1, max_size=2)))


@checks_overloads("stack _stack hstack vstack row_stack dstack column_stack")
def test_stacks(draw, op):
    shape = draw(shapes((0, 3), (0, 3)))
    parts = [draw(arrays(draw(nearly(shape)), aten_dtypes)) for _ in range(draw(st.integers(1, 3)))]
    return dict(tensors=parts, dim=draw(axes(len(shape) + 1)))


@checks_overloads("expand broadcast_to expand_as broadcast_tensors")
def test_expand(draw, op):
    shape, other = draw(broadcastable_shapes(2, (0, 3), (0, 3)))
    x, y = draw(arrays(shape)), draw(arrays(np.broadcast_shapes(shape, other)))
    size = [-1 if draw(seldom) else n for n in y.shape]
    return dict(self=x, size=size, other=y, tensors=[x, draw(arrays(other))])


@checks_overloads("copy")
def test_copy(draw, op):
    shape, other = draw(broadcastable_shapes(2, (0, 3), (0, 3)))
    x = draw(arrays(np.broadcast_shapes(shape, other), aten_dtypes))
    return dict(self=x, src=draw(arrays(shape, aten_dtypes)))


@checks_overloads("permute transpose swapdims swapaxes numpy_T t mT mH adjoint matrix_H")
def test_transposes(draw, op):
    x = draw(arrays(None, usual_dtypes | dtypes("complex64", "int64")))
    a, b = draw(axes(x.ndim)), draw(axes(x.ndim))
    dims = [axis - x.ndim * draw(flags) for axis in draw(st.permutations(range(x.ndim)))]
    return dict(self=x, dims=dims, dim0=a, dim1=b, axis0=a, axis1=b)


@checks_overloads("movedim moveaxis")
def test_movedim(draw, op):
    x = draw(arrays(rank=(0, 4), sizes=(0, 3)))
    if op.name.endswith(".int"):
        return dict(self=x, source=draw(axes(x.ndim)), destination=draw(axes(x.ndim)))
    source = draw(axis_lists(x.ndim))
    places = draw(st.permutations(range(max(x.ndim, 1))))[: len(source)]
    return dict(self=x, source=source, destination=places)


@checks_overloads("tile repeat")
def test_repeat(draw, op):
    repeats = draw(st.lists(counts, max_size=3))
    return dict(self=draw(arrays(rank=(0, 2))), dims=repeats, repeats=repeats)


@checks_overloads("flip flipud fliplr")
def test_flip(draw, op):
    x = draw(arrays())
    return dict(self=x, dims=draw(axis_lists(x.ndim)))


@checks_overloads("roll")
def test_roll(draw, op):
    x = draw(arrays())
    dims = draw(st.lists(axes(x.ndim), max_size=2))
    return dict(self=x, dims=dims, shifts=[draw(integers) for _ in dims or [0]])


@checks_overloads("rot90")
def test_rot90(draw, op):
    x = draw(arrays(rank=(2, 3)))
    return dict(self=x, k=draw(integers), dims=draw(st.none() | axis_lists(x.ndim, 2)))


@checks_overloads("tril triu diag diagflat trace fill_diagonal_")
def test_matrices(draw, op):
    x, k = draw(arrays(rank=2 if draw(flags) else (0, 3))), draw(offsets)
    return dict(self=x, diagonal=k, offset=k, fill_value=1)


@checks_overloads("diagonal linalg_diagonal diagonal_scatter diag_embed")
def test_diagonals(draw, op):
    x, offset = draw(arrays(rank=(2, 3))), draw(offsets)
    a, b, *_ = draw(axis_lists(x.ndim, 2))
    src = np.diagonal(x, offset, a, b).copy()
    return dict(self=x, A=x, src=src, offset=offset, dim1=a, dim2=b)


@checks_overloads("pixel_shuffle pixel_unshuffle channel_shuffle native_channel_shuffle")
def test_shuffles(draw, op):
    *batch, c, h, w = draw(shapes((3, 5), (0, 2)))
    n = draw(st.integers(1, 2))
    shape = (*batch, c, h * n, w * n) if "unshuffle" in op.name else (*batch, c * n * n, h, w)
    return dict(self=draw(arrays(shape)), upscale_factor=n, downscale_factor=n, groups=n)


def leaves_the_memory(given):
    """Shapes do not show how much memory a tensor has, nor that a write would overlap."""
    spans = [(n - 1) * step for n, step in zip(given["size"], given["stride"], strict=False)]
    end = given.get("storage_offset", 0) + sum(spans)
    if min(given["size"], default=0) < 0:  # beside a 0, `as_strided_` takes it for a size
        return True
    return end >= given["self"].size or ("src" in given and 0 in given["stride"])


@checks_overloads("as_strided as_strided_scatter", excused=leaves_the_memory)
def test_as_strided(draw, op):
    size = list(draw(shapes((0, 2), (0, 3))))
    return dict(
        self=draw(arrays((4, 5), "int64")),
        src=draw(arrays(size, "int64")),
        size=size,
        stride=[draw(st.integers(1, 3)) for _ in size],
        storage_offset=draw(st.none() | counts),
    )


@checks_overloads("unfold")
def test_unfold(draw, op):
    x = draw(arrays())
    return dict(
        self=x, dimension=draw(axes(x.ndim)), size=draw(counts), step=draw(st.integers(1, 3))
    )


@checks_overloads("repeat_interleave")
def test_repeat_interleave(draw, op):
    x = draw(arrays(rank=(0, 2)))
    dim = draw(st.none() | axes(x.ndim)) if x.ndim else None
    layers = x.size if dim is None else x.shape[dim]
    shape = draw(st.sampled_from([(layers,), (layers,), (1,), ()]))
    repeats = draw(counts if op.name.endswith("int") else arrays(shape, "int64", elements=(0, 3)))
    size = int(np.broadcast_to(repeats, layers).sum()) if draw(seldom) else None
    return dict(self=x, repeats=repeats, dim=dim, output_size=size)


@checks_overloads(
    "split.Tensor unsafe_split chunk unsafe_chunk unbind tensor_split.indices tensor_split.sections"
)
def test_pieces(draw, op):
    x, n = draw(arrays(rank=(1, 2), sizes=(0, 7))), draw(st.integers(1, 5))
    indices = draw(st.lists(integers, max_size=3))
    return dict(self=x, dim=draw(axes(x.ndim)), split_size=n, chunks=n, sections=n, indices=indices)


@checks_overloads("split.sizes split_with_sizes unsafe_split_with_sizes")
def test_given_pieces(draw, op):
    shape, lengths = list(draw(shapes((1, 2)))), draw(st.lists(counts, min_size=1, max_size=3))
    shape[dim := draw(axes(len(shape)))] = sum(lengths)
    return dict(self=draw(arrays(shape)), dim=dim, split_size=lengths, split_sizes=lengths)


@checks_overloads("vsplit hsplit dsplit")
def test_pieces_along_a_fixed_axis(draw, op):
    x = draw(arrays(rank=3 if draw(flags) else (0, 3)))
    return dict(
        self=x, sections=draw(st.integers(1, 2)), indices=draw(st.lists(integers, max_size=2))
    )


# Without its contents, neither the number of pieces nor their sizes are known.
@checks_overloads("tensor_split.tensor_indices_or_sections", exact=False)
def test_pieces_by_a_tensor(draw, op):
    x, cuts = draw(arrays(rank=(1, 2))), draw(arrays(None, "int64", rank=(0, 1), elements=(-1, 4)))
    return dict(self=x, tensor_indices_or_sections=cuts, dim=draw(axes(x.ndim)))


@checks_overloads("pad_sequence")
def test_pad_sequence(draw, op):
    step = draw(shapes((0, 2), (0, 3)))
    parts = [
        draw(arrays((draw(counts), *draw(nearly(step))))) for _ in range(draw(st.integers(1, 3)))
    ]
    return dict(sequences=parts, batch_first=draw(flags))


@checks_overloads("set_.source_Tensor")
def test_set(draw, op):
    return dict(self=draw(arrays(None, "int64")), source=draw(arrays(None, "int64")))
