from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.indexing.drawing import index_rows, nearly, small_shapes, tables


# In both dialects, the rank of the result depends on the last size of the index.
@checks("onnx.GatherND", exact=False)
def test_onnx_gather_nd(draw, op):
    data = draw(tables())
    batch = draw(st.integers(0, data.ndim - 1)) if op.version >= 12 else 0
    rows = (*draw(nearly(data.shape[:batch])), *draw(small_shapes()))
    sizes = data.shape[batch : draw(st.integers(batch, data.ndim))]
    return dict(data=data, indices=draw(index_rows(rows, sizes)), batch_dims=batch)


@checks("paddle.gather_nd", exact=False)
def test_paddle_gather_nd(draw, op):
    x = draw(tables(rank=(0, 3)))
    sizes = x.shape[: draw(st.integers(0, x.ndim))]
    return dict(x=x, index=draw(index_rows(draw(small_shapes()), sizes)))
