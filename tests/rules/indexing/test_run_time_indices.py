"""Indices and bounds that are known only at run time must still suit their axis."""

import numpy as np
import pytest

from tests.rules.harness import needs_paddle, ones, refuses_at_run_time

ROW, PAST_THE_END = ones(3), np.array([3])
BOUNDS = dict(starts=[0], ends=[2])
REFUSED = [
    ("onnx.Gather-13", dict(data=ROW, indices=PAST_THE_END)),
    ("onnx.GatherElements-13", dict(data=ROW, indices=PAST_THE_END)),
    ("onnx.GatherND-13", dict(data=ROW, indices=PAST_THE_END)),
    ("onnx.Slice-13", dict(data=ROW, axes=[0], steps=[0], **BOUNDS)),
    ("onnx.Slice-13", dict(data=ROW, axes=[1], **BOUNDS)),
    ("paddle.gather_nd", dict(x=ROW, index=PAST_THE_END)),
    ("paddle.put_along_axis", dict(arr=ROW, indices=PAST_THE_END, values=ones(1), axis=0)),
    ("paddle.strided_slice", dict(x=ROW, axes=[0], strides=[0], **BOUNDS)),
    ("paddle.take_along_axis", dict(arr=ROW, indices=PAST_THE_END, axis=0)),
]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        pytest.param(name, arguments, id=name, marks=[needs_paddle] * name.startswith("paddle"))
        for name, arguments in REFUSED
    ],
)
def test_the_rule_refuses_what_the_runtime_refuses(name, arguments):
    refuses_at_run_time(name, **arguments)
