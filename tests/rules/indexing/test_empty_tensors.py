"""Paddle skips checks, or changes a shape, when a tensor is empty. Random draws seldom get here."""

import numpy as np
import pytest

from symshape.testing import NOTHING, RUNTIME, Hiding, check_rule
from tests.rules.harness import needs_paddle


def ids(*shape):
    return np.zeros(shape, "int64")


def floats(*shape):
    return np.ones(shape, "float32")


NO_ROW_AND_TWO_COLUMNS = dict(
    axes=[0, 1], starts=[5, 2], ends=[6, 4], steps=[1, 1], decrease_axes=[0, 1]
)
CORNERS = [
    ("gather", dict(x=floats(3, 2), index=ids(2, 0))),
    ("index_sample", dict(x=floats(1, 1), index=ids(0, 2))),
    ("scatter", dict(x=floats(1), index=ids(0, 0), updates=floats(0))),
    ("index_add", dict(x=floats(3, 2), index=ids(0), add_value=floats(0, 5))),
    ("gather_tree", dict(ids=ids(1, 1, 0), parents=ids(0, 1, 0))),
    ("bincount", dict(x=ids(0), minlength=2)),
    ("set_value_with_tensor", dict(x=floats(3, 4), values=floats(), **NO_ROW_AND_TWO_COLUMNS)),
    ("topk", dict(x=floats(2, 0), k=4)),
]


@needs_paddle
@pytest.mark.parametrize("hide", [NOTHING, Hiding(1, 0)], ids=["constant", "symbolic"])
@pytest.mark.parametrize(("name", "arguments"), CORNERS, ids=[name for name, _ in CORNERS])
def test_the_rule_follows_paddle(name, arguments, hide):
    assert check_rule(f"paddle.{name}", RUNTIME, hide, **arguments).compared
