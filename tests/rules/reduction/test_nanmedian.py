import pytest
from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.harness import checks, needs_paddle, ones, refuses
from tests.rules.witnesses import paddle_runs


@checks("paddle.nanmedian")
def test_nanmedian(draw, op):
    x = draw(tensors(dtype=dtypes("float32", "int64")))
    return {
        "x": x,
        "axis": draw(st.lists(axes(x.ndim), max_size=2)),
        "keepdim": draw(st.booleans()),
        "mode": draw(st.sampled_from(["avg", "min"])),
    }


@needs_paddle
@pytest.mark.parametrize("name", ["paddle.median", "paddle.nanmedian"])
def test_a_scalar_takes_no_axis_twice(name):
    refuses(name, dict(x=ones(), axis=[0, -1]), axis=[0, 0])
    assert not paddle_runs(name, dict(x=ones(), axis=[0, 0]))
