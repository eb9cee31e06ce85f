from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks


@checks("paddle.nanmedian")
def test_nanmedian(draw, op):
    x = draw(tensors(dtype=dtypes("float32", "int64")))
    return {
        "x": x,
        "axis": draw(st.lists(axes(x.ndim), max_size=2)),
        "keepdim": draw(st.booleans()),
        "mode": draw(st.sampled_from(["avg", "min"])),
    }
