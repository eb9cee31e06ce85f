"""An axis that is known only at run time must still be one of the operand's axes."""

import pytest

from tests.rules.harness import needs_paddle, ones, refuses_at_run_time

FOLDS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
PADDLE = {
    "argmax": dict(axis=2),
    "argmin": dict(axis=-3),
    "cumsum": dict(axis=2),
    "frobenius_norm": dict(axis=[2], keep_dim=True, reduce_all=False),
    "max": dict(axis=[2]),
    "mean": dict(axis=[0, -2]),
    "min": dict(axis=[-3]),
    "prod": dict(axis=[2], keepdim=False, reduce_all=True),
    "sum": dict(axis=[-3]),
}


@pytest.mark.parametrize("fold", FOLDS)
def test_onnx_reductions(fold):
    refuses_at_run_time(f"onnx.Reduce{fold}-18", data=ones(2, 3), axes=[2])


@pytest.mark.parametrize("name", ["onnx.CumSum-14", "onnx.CumProd-26"])
def test_onnx_scans(name):
    refuses_at_run_time(name, x=ones(2, 3), axis=-3)


@needs_paddle
@pytest.mark.parametrize("name", PADDLE)
def test_paddle_reductions(name):
    refuses_at_run_time(f"paddle.{name}", x=ones(2, 3), **PADDLE[name])
