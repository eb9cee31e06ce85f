"""Every formula and constraint of a random nest is true of its runs in onnxruntime."""

import os
from collections import Counter
from random import Random

import symshape
from symshape.checking.agreement import Formulas
from symshape.checking.runs import Runner
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.comparing import RuleError
from symshape.runtimes.results import Refusal
from tests.rules.control.nests import random_nest
from tests.rules.harness import checked_in_programs

NESTS = 1500 if os.environ.get("SYMSHAPE_PROFILE") == "thorough" else 40
TRIP_COUNTS = (0, 1, 2, 3, 5, -1)


def check_nest(seed):
    """How many runs were compared, refused, or outside of an assumption."""
    random, counts = Random(seed), Counter()
    program = symshape.load(random_nest(random))
    runner = Runner(program, OP_SECONDS, OP_BYTES)
    inputs = {name: value.declared for name, value in program.inputs.items()}
    try:
        formulas, clash = Formulas(symshape.ShapeConstraintIRAnalysis(program)), None
    except symshape.ShapeError as error:
        formulas, clash = None, error
    for trips in TRIP_COUNTS:
        a, b = random.choices((0, 1, 1, 2, 3, 4, 7), k=2)
        sizes = dict(a=a, b=b, c=random.randint(1, 3), n_0=trips, flag_0=random.randint(0, 1))
        seen = runner.run(inputs, sizes)
        if isinstance(seen, Refusal):
            counts["refused"] += 1
            continue
        assert formulas, f"seed {seed} runs at {sizes}, but: {clash}"
        try:
            agreement = formulas.compare(sizes, seen)
        except RuleError as error:
            raise RuleError(f"seed {seed} at {sizes}: {error}") from None
        counts["assumed away" if agreement.broken else "compared"] += 1
        counts["values"] += agreement.compared
        counts["unknown values"] += agreement.unknown
    return counts


@checked_in_programs("onnx.If", "onnx.Loop", "onnx.Scan", "onnx.SequenceMap")
def test_random_nests_agree_with_onnxruntime():
    counts = sum(map(check_nest, range(NESTS)), Counter())
    assert counts["compared"] > counts["refused"] + counts["assumed away"]
    assert counts["unknown values"] < counts["values"] / 100
