"""Random programs keep their outputs on good inputs, empty ones too, and fail on bad ones."""

import json
from contextlib import suppress
from copy import deepcopy
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import symshape
from symshape.checking.equivalence import OutputRunner, Trial, difference
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.results import Refusal
from symshape.testing import onnx_programs, paddle_programs
from symshape.writing.simplification import simplify_source

SIZES = (0, 0, 1, 1, 2, 3, 4, 6)


def seeded(count):
    checks = list(HealthCheck)
    return settings(
        max_examples=count, derandomize=True, deadline=None, suppress_health_check=checks
    )


def joins_unequal_empties(program, sizes):
    """onnxruntime then leaves a part of Concat's result unwritten."""
    assumed = symshape.ShapeConstraintIRAnalysis(program).refinement().of_kind("assumption")
    conditions = [fact.condition for fact in assumed if fact.op.name == "onnx.Concat"]
    return any(symshape.substitute(condition, sizes) is False for condition in conditions)


def may_lose_an_empty_result(program, sizes):
    """Paddle's `if` loses the shape of an empty result, so that a good input fails after it."""
    return 0 in sizes.values() and any(op.name == "paddle.if" for op in program.ops)


def check_behaviour(model, seed, runs):
    try:
        simple = symshape.simplify(model)
    except symshape.ShapeError:
        return
    before = symshape.load(model)
    after = symshape.load(json.dumps(simple).encode() if isinstance(simple, dict) else simple)
    assert len(after.walk()) <= len(before.walk())
    inputs = {name: value.declared for name, value in before.inputs.items()}
    random = Random(seed)
    choices = [{name: random.choice(SIZES) for name in before.symbols.by_name} for _ in range(runs)]
    seen = []
    for program in before, after:
        runner = OutputRunner(program, OP_SECONDS, OP_BYTES)
        seen.append([runner.run(inputs, sizes) for sizes in choices])
    for sizes, wanted, got in zip(choices, *seen, strict=True):
        if not isinstance(wanted, Refusal):
            if not isinstance(got, Refusal) and joins_unequal_empties(before, sizes):
                wanted, got = ({name: x.shape for name, x in y.items()} for y in (wanted, got))
            assert not difference(wanted, got), sizes
        elif not wanted.crashed and not may_lose_an_empty_result(before, sizes):
            assert isinstance(got, Refusal), (sizes, wanted.brief)


@seeded(60)
@given(onnx_programs(), st.integers(0, 999))
def test_an_onnx_model_keeps_its_behaviour(model, seed):
    check_behaviour(model, seed, runs=8)


@seeded(40)
@given(onnx_programs())
def test_a_model_for_tvm_keeps_its_outputs_within_the_contract(model):
    check_for_tvm(model)


def check_for_tvm(model):
    with suppress(symshape.ShapeError):
        analysis = symshape.ShapeConstraintIRAnalysis(symshape.load(deepcopy(model)))
        trial = Trial(analysis)
        simplify_source(analysis, "tvm")
        try:
            assert not trial.compare()[1]
        except symshape.ModelError as error:
            assert "nothing was checked" in str(error)


@pytest.mark.needs("paddle")
def test_a_paddle_program_keeps_its_behaviour():
    @seeded(15)
    @given(paddle_programs(), st.integers(0, 999))
    def check(model, seed):
        check_behaviour(model, seed, runs=4)

    check()
