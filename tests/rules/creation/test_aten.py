from hypothesis import strategies as st

from symshape.testing import axes, dtypes, shapes
from tests.rules.aten_drawing import aten_dtypes, floats, integers, python_numbers
from tests.rules.overloads import (
    arrays,
    checks_overloads,
    flags,
    params,
    seldom,
    usual_dtypes,
)

# PyTorch refuses a number that a type cannot hold, and has no range of booleans.
signed = dtypes("int64", "float32", "int32", "int8", "float64", "float16", "bfloat16")
types = st.none() | signed | dtypes("bool")
counts = st.integers(0, 4)


def sizes(draw):
    return list(draw(shapes((0, 3), (0, 4))))


@checks_overloads(
    "zeros ones empty full zeros_like ones_like empty_like full_like new_zeros new_ones new_empty"
    " new_full scalar_tensor zero"
)
def test_filled(draw, op):
    value = draw(python_numbers)
    x = draw(arrays(None, signed))
    return dict(self=x, size=sizes(draw), fill_value=value, s=value, dtype=draw(types))


@checks_overloads("fill")
def test_fill(draw, op):
    value = draw(arrays((), aten_dtypes) if op.name.endswith("Tensor") else python_numbers)
    return dict(self=draw(arrays(None, signed)), value=value)


@checks_overloads("empty_strided new_empty_strided empty_permuted")
def test_empty_with_layout(draw, op):
    size = sizes(draw)
    return dict(
        self=draw(arrays()),
        size=size,
        stride=[draw(counts) for _ in size],
        physical_layout=draw(st.permutations(range(len(size)))),
        dtype=draw(types),
    )


@checks_overloads("arange")
def test_arange(draw, op):
    numbers = draw(st.sampled_from([integers, integers, integers | floats]))
    start, step = draw(numbers), draw(numbers)
    direction = -1 if step < 0 and op.name.endswith("step") else 1
    end = start + direction * abs(draw(numbers)) * draw(st.sampled_from([1, 1, 1, 40, -1]))
    return dict(start=start, end=end, step=step, dtype=draw(st.none() | signed))


@checks_overloads("linspace logspace")
def test_points(draw, op):
    ends = {
        name: draw(arrays(()) if params(op)[name] == "Tensor" else integers | floats)
        for name in ("start", "end")
    }
    return ends | dict(steps=draw(counts), dtype=draw(st.none() | dtypes("float64", "int64")))


@checks_overloads("eye")
def test_eye(draw, op):
    return dict(n=draw(counts), m=draw(counts), dtype=draw(types))


@checks_overloads("tril_indices triu_indices")
def test_triangle_indices(draw, op):
    dtype = draw(st.none() | dtypes("int32"))
    return dict(row=draw(counts), col=draw(counts), offset=draw(integers), dtype=dtype)


@checks_overloads("meshgrid cartesian_prod")
def test_grids(draw, op):
    vectors = arrays(None, draw(usual_dtypes), rank=(0, 1) if draw(seldom) else 1)
    indexing = draw(st.sampled_from(["ij", "xy"]))
    return dict(tensors=draw(st.lists(vectors, min_size=1, max_size=3)), indexing=indexing)


@checks_overloads("block_diag")
def test_block_diag(draw, op):
    blocks = arrays(None, aten_dtypes, rank=(0, 2))
    return dict(tensors=draw(st.lists(blocks, min_size=1, max_size=3)))


@checks_overloads("_shape_as_tensor sym_stride sym_storage_offset sym_is_contiguous _dim_arange")
def test_layout_queries(draw, op):
    x = draw(arrays())
    return dict(self=x, like=x, dim=draw(axes(x.ndim)))


@checks_overloads("vander combinations")
def test_from_a_vector(draw, op):
    x = draw(arrays(None, signed, rank=1))
    return dict(
        x=x, self=x, N=draw(st.none() | counts), r=draw(counts), with_replacement=draw(flags)
    )
