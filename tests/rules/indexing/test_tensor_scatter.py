from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions


@checks("onnx.TensorScatter")
def test_tensor_scatter(draw, op):
    cache = draw(tensors(rank=(2, 4), sizes=(0, 4)))
    axis, shape = draw(st.integers(1, cache.ndim - 1)), list(cache.shape)
    shape[axis] = draw(st.integers(0, shape[axis]))
    starts = positions(nearly(shape[:1]), cache.shape[axis] - shape[axis] + 1, negative=False)
    return dict(
        past_cache=cache,
        update=draw(tensors(nearly(shape))),
        write_indices=draw(st.none() | starts),
        axis=axis - cache.ndim * draw(st.booleans()),
        mode=draw(st.sampled_from(["linear", "circular"])),
    )
