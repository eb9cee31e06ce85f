import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, broadcastable_shapes, shapes
from tests.rules.aten_drawing import integers
from tests.rules.indexing.drawing import positions
from tests.rules.overloads import (
    arrays,
    checks_overloads,
    flags,
    seldom,
)

bounds = st.none() | integers | st.just(2**63 - 1)


def with_axis(draw, rank=(1, 3)):
    """A tensor, one of its axes, and the size there."""
    x = draw(arrays(rank=rank))
    dim = draw(axes(x.ndim))
    return x, dim, (x.shape or (1,))[dim]


@checks_overloads("slice slice_scatter")
def test_slice(draw, op):
    x, dim, _ = with_axis(draw)
    start, end, step = draw(bounds), draw(bounds), draw(st.integers(1, 3))
    shape = list(x.shape)
    shape[dim] = len(range(shape[dim])[start:end:step])
    return dict(self=x, src=draw(arrays(shape)), dim=dim, start=start, end=end, step=step)


@checks_overloads("narrow")
def test_narrow(draw, op):
    x, dim, size = with_axis(draw)
    start = draw(st.integers(-size, size))
    length = draw(st.integers(0, size - start if start >= 0 else -start))
    start = np.array(start) if op.name.endswith("Tensor") else start
    return dict(self=x, dim=dim, start=start, length=length)


@checks_overloads("select select_scatter")
def test_select(draw, op):
    x, dim, size = with_axis(draw)
    src = draw(arrays(np.delete(x.shape, dim).tolist()))
    return dict(self=x, src=src, dim=dim, index=int(draw(positions((), size))))


@checks_overloads("index_select index_add index_copy index_reduce index_fill")
def test_slices_by_index(draw, op):
    x, dim, size = with_axis(draw, (0, 3))
    x = x.astype("float32") if "reduce" in op.name else x
    index = draw(positions(draw(shapes((0, 1), (0, 3))), size, negative=draw(seldom)))
    shape = list(x.shape)
    if shape:
        shape[dim] = index.size
    value = np.ones((), x.dtype) if op.name.endswith("Tensor") else 1
    source = draw(arrays(shape, x.dtype))
    return dict(self=x, dim=dim, index=index, source=source, value=value, reduce="amax")


@checks_overloads("take put")
def test_flat_index(draw, op):
    x = draw(arrays())
    index = draw(positions(draw(shapes((0, 2), (0, 3))), x.size))
    return dict(self=x, index=index, source=draw(arrays([index.size], x.dtype)))


@checks_overloads("gather scatter scatter_add scatter_reduce")
def test_single_elements(draw, op):
    x, dim, size = with_axis(draw, (0, 3))
    shape = [n if draw(flags) else draw(st.integers(min(n, 1), n)) for n in x.shape]
    if shape:
        shape[dim] = draw(st.integers(0, 3))
    index = draw(positions(shape, size, negative=draw(seldom)))
    src = draw(arrays([n + draw(seldom) for n in shape], x.dtype))
    reduce = "sum" if op.name.endswith("two") else "add"
    return dict(self=x, dim=dim, index=index, src=src, value=draw(integers), reduce=reduce)


@checks_overloads("take_along_dim")
def test_take_along_dim(draw, op):
    shape, other = draw(broadcastable_shapes(2, draw(st.integers(1, 3)), (0, 3)))
    x, dim = draw(arrays(shape)), draw(st.none() | axes(len(shape)))
    size = x.size if dim is None else shape[dim]
    return dict(self=x, indices=draw(positions(other, size, negative=draw(seldom))), dim=dim)


@checks_overloads("one_hot")
def test_one_hot(draw, op):
    x = draw(positions(draw(shapes((0, 2), (0, 3))), 4, negative=False))
    return dict(self=x, num_classes=draw(st.none() | st.integers(3, 5)))


def subscripts(draw, shape, with_masks=True):
    """Index tensors that broadcast, gaps, and masks."""
    blocks, found, axis = list(draw(broadcastable_shapes(len(shape), (0, 2), (0, 3)))), [], 0
    while axis < len(shape) and not (any(x is not None for x in found) and draw(seldom)):
        kind = draw(st.sampled_from(["positions", "positions", "gap", *["mask"] * with_masks]))
        used = draw(st.integers(1, len(shape) - axis)) if kind == "mask" else 1
        if kind == "mask":
            found.append(draw(arrays(shape[axis : axis + used], "bool")))
        else:
            found.append(None if kind == "gap" else draw(positions(blocks[axis], shape[axis])))
        axis += used
    return found


def masks(given):
    return [x for x in given["indices"] if x is not None and x.dtype == bool]


def has_a_mask_among_others(given):
    """How many elements the mask selects must then broadcast, and may be in no result."""
    return masks(given) and sum(x is not None for x in given["indices"]) > 1


@checks_overloads("index.Tensor _unsafe_index", excused=has_a_mask_among_others)
def test_index(draw, op):
    x = draw(arrays(rank=(1, 4), sizes=(0, 3)))
    return dict(self=x, indices=subscripts(draw, x.shape, op.name == "aten.index.Tensor"))


# Whether the values fit what a mask selects depends on its contents.
@checks_overloads("index_put _unsafe_index_put _index_put_impl", excused=masks)
def test_index_put(draw, op):
    x = draw(arrays(rank=(1, 3), sizes=(0, 3)))
    indices = subscripts(draw, x.shape)
    try:
        part = x[tuple(slice(None) if index is None else index for index in indices)].shape
    except IndexError:
        part = ()
    shape = [1 if draw(seldom) else n for n in part[draw(seldom) :]]
    values = draw(arrays(shape, x.dtype))
    return dict(self=x, indices=indices, values=values, accumulate=draw(seldom))


@checks_overloads("_unsafe_masked_index")
def test_masked_index(draw, op):
    x = draw(arrays(rank=(1, 3), sizes=(1, 3)))
    mask = draw(arrays(None, "bool", rank=(0, 1), sizes=(1, 2)))
    return dict(self=x, mask=mask, indices=subscripts(draw, x.shape, with_masks=False), fill=0)
