import numpy as np
import pytest
from hypothesis import strategies as st

from infer_rules.core.registry import find_rule
from symshape.testing import shapes
from tests.rules.alone import HEIGHT, runs_alone
from tests.rules.harness import agrees_with, checks, documented, ones, refuses

_STEPS = (
    "adadelta adagrad adam adamax adamw asgd decayed_adagrad dpsgd ftrl fused_adam lamb"
    " lars_momentum merged_adam merged_momentum momentum nadam radam rmsprop rprop sgd"
)
_NUMBERS = ("learning_rate", "n", "current_step_tensor", "nranks_tensor")
_NEEDED = dict(mu=0.9, weight_decay=0.1, chunk_size=64, use_adamw=False)


def operand(op, name, shape):
    """Most optimisers keep one power of each beta, and two keep one for each element."""
    if name == "skip_update":
        return np.zeros(1, "bool")
    if name in ("etas", "learning_rate_range"):
        return np.ones(2, "float32")
    is_power = "_pow" in name and not op.endswith(("nadam", "radam"))
    is_number = is_power or (name in _NUMBERS and not op.endswith("rprop"))
    return np.full(1 if is_number else shape, 0.5, "float32")


def arguments(op, weights, is_given=lambda: True):
    found = {}
    for param in find_rule(op).info.params:
        if param.is_attribute:
            found |= {param.name: _NEEDED[param.name]} if param.required else {}
        elif param.required or is_given():
            made = [operand(op, param.name, shape) for shape in weights]
            found[param.name] = made if param.is_list else made[0]
    return found


def has_an_empty_operand(given):
    """A kernel then reads a number that is not there. It fails for some ways of being empty."""
    lists = [value if isinstance(value, list) else [value] for value in given.values()]
    return any(isinstance(x, np.ndarray) and not x.size for items in lists for x in items)


@checks(*[f"paddle.{name}" for name in _STEPS.split()], excused=has_an_empty_operand)
def test_steps(draw, op):
    weights = draw(st.lists(shapes(rank=(1, 3), sizes=(1, 3)), min_size=1, max_size=3))
    given = arguments(op.name, weights, lambda: draw(st.booleans()))
    if op.name == "paddle.lars_momentum":
        given["lars_weight_decay"] = [0.5] * len(weights)
    return given


@checks("paddle.average_accumulates", excused=has_an_empty_operand)
def test_average_accumulates(draw, op):
    weight = np.ones(draw(shapes(rank=(1, 3), sizes=(1, 3))), "float32")
    counters = dict.fromkeys(["count", "old_count", "updates"], np.ones(1, "int64"))
    return dict.fromkeys(["param", "sum1", "sum2", "sum3"], weight) | counters


@checks("paddle.dgc_clip_by_norm", excused=has_an_empty_operand)
def test_dgc_clip_by_norm(draw, op):
    x = np.ones(draw(shapes(rank=(1, 3), sizes=(1, 3))), "float32")
    return dict(x=x, current_step=np.ones(1, "float32"), max_norm=1.0, rampup_begin_step=0.0)


def step(name, **changed):
    given = arguments(f"paddle.{name}", [(HEIGHT, 4)], lambda: False) | changed
    return [given, dict(learning_rate=ones(2))]


_SPARSE = [
    *[f"{name}_dense_param_sparse_grad" for name in ("adagrad", "adam", "momentum", "rmsprop")],
    *["sgd_dense_param_sparse_grad", "ftrl_sr", "lamb_sr"],
]

test_gradients_of_some_rows = runs_alone(
    {name: step(name, grad=ones(2, 4)) for name in _SPARSE}, rows=["grad"]
)
test_sparse_momentum = runs_alone(
    {
        "sparse_momentum": step("sparse_momentum", grad=ones(2, 4), index=ones(2, dtype="int64")),
    }
)


# Their kernels fail in a program of one op.
_NOT_ALONE = "paddle.sgd_sparse_param_sparse_grad", "paddle.dgc_momentum"


@documented(*_NOT_ALONE)
@pytest.mark.parametrize("name", _NOT_ALONE)
def test_a_step_keeps_the_weight_and_takes_one_learning_rate(name):
    given = arguments(name, [(5, 4)])
    refuses(name, given, learning_rate=ones(2))
    assert agrees_with(ones(5, 4), name, result_count=1, **given)
