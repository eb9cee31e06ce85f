"""Each gradient op against a run of the backward pass that Paddle builds for its forward op."""

import re
from itertools import islice

import pytest
from hypothesis import settings

import symshape
from infer_rules.training.law import forward_of
from symshape.runtimes.results import Refusal
from tests.rules.harness import checked_in_programs, import_all_tests, needs_paddle
from tests.rules.training.backward import (
    backward_run,
    compared_gradients,
    drawn_calls,
    saved_run,
    with_other_incoming,
)
from tests.rules.training.test_bare_gradients import EAGER, EXAMPLES
from tests.rules.training.test_gradient_signatures import WITHOUT_RUN, gradient_ops

_ELSEWHERE = {*WITHOUT_RUN, *[f"paddle.{name}" for name in (*EXAMPLES, *EAGER)]}
_IN_BACKWARD_PASSES = [name for name in gradient_ops() if name not in _ELSEWHERE]
_EXAMPLES_PER_RUN = 10  # a run of a whole program costs as much as this many examples of one op


def order_of(name):
    return 3 if "_triple_" in name else 2 if re.search("_(double|grad)_grad$", name) else 1


def is_sound(call):
    """Paddle's backward pass for two kinds of call fails, unless the operand is empty.

    For a few more it breaks the law in a corner, which the rules assume away.
    """
    name, given = call[0], {field: value for field, _, value in call[1]}
    if name == "crop" or (name == "sum" and given["dtype"]):
        return given["x"].size > 0
    if name == "svdvals":
        return 1 not in given["x"].shape[1:-2]
    if name == "lu_unpack":  # it may be told to write none of the results that have a gradient
        return given["unpack_ludata"]
    return name != "nansum" or not given["dtype"]


@pytest.fixture(scope="module", autouse=True)
def _strategies():
    import_all_tests()


@needs_paddle
@checked_in_programs(*_IN_BACKWARD_PASSES)
@pytest.mark.parametrize("name", _IN_BACKWARD_PASSES)
def test_the_backward_pass_gives_the_inferred_shapes(name):
    wanted, compared = settings().max_examples // _EXAMPLES_PER_RUN, 0
    for call in filter(is_sound, drawn_calls(forward_of(name.removeprefix("paddle.")), wanted)):
        run = backward_run(call, order_of(name))
        compared += not isinstance(run, Refusal) and name in compared_gradients(*run)
        if compared == wanted:
            break
    assert compared


@needs_paddle
@pytest.mark.parametrize(
    ("name", "is_checked"),
    [
        ("gumbel_softmax_grad", True),
        ("nll_loss_grad", True),
        ("squared_l2_norm_grad", True),
        ("tanh_grad", False),
    ],
)
def test_a_wrong_incoming_gradient_is_an_error_only_where_paddle_checks_it(name, is_checked):
    runs = (backward_run(call, 1) for call in drawn_calls(forward_of(name), 4))
    good = (run for run in runs if not isinstance(run, Refusal) and name.encode() in run[0])
    misses = list(islice((miss for run in good for miss in with_other_incoming(*run, name)), 6))
    assert all(isinstance(saved_run(*miss), Refusal) for miss in misses) == is_checked
    assert [is_refused(saved) for saved, _ in misses] == [is_checked] * 6


def is_refused(saved):
    try:
        symshape.infer(saved)
    except symshape.ShapeError:
        return True
    return False
