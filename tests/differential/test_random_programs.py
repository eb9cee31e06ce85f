"""A quick, seeded run of the differential test, which must also have compared enough."""

import os
import shutil
from collections import Counter

import pytest

from tests.differential.trial import Trial, drawn, parts_for
from tests.rules.harness import checked_in_programs

SCALE = 20 if os.environ.get("SYMSHAPE_PROFILE") == "thorough" else 1

# The least that a run must reach for each hundred programs. At least twice as much is usual.
FLOORS = {
    "runs": 300,
    "runs with a size of 0": 25,
    "values": 4000,
    "refused runs that break a constraint": 30,
    "runs that the contract accepts": 120,
    "runs that the contract refuses": 12,
    "runs of the annotated file": 150,
    "runs of the simplified file": 350,
    "values of generated Python": 2000,
    "refusals by generated Python": 15,
    "values of eval": 50,
    "programs with a branch resolved": 0.5,
    "programs with a copy removed": 0.5,
    "programs with a size folded": 20,
    "programs with a dead op removed": 8,
}


def counts_of(format, seeds):
    counts, without = Counter(), [] if shutil.which("cc") else ["c"]
    for seed in seeds:
        trial = Trial(drawn(format, seed), seed)
        try:
            trial.run(parts_for(seed, without))
        except AssertionError as fault:
            fault.add_note(f"To shrink it: python -m tests.differential {format} {seed}")
            raise
        counts += trial.counts
    return counts


def shortfalls(counts):
    hundreds = counts["programs"] / 100
    return [name for name, floor in FLOORS.items() if counts[name] < floor * hundreds]


def assert_enough(counts, programs):
    assert counts["programs"] >= 0.85 * programs
    assert not shortfalls(counts), counts
    assert counts["unknown values"] < counts["values"] / 40
    assert counts["runs outside the assumptions"] < counts["runs"] / 10
    assert counts["refused runs that break a constraint"] > counts["refused runs"] / 2


@checked_in_programs("onnx.If", "onnx.Loop", "onnx.Scan", "onnx.SequenceMap")
def test_onnx_programs():
    counts = counts_of("onnx", range(300 * SCALE))
    assert_enough(counts, 300 * SCALE)
    assert counts["runs of the simplified for TVM file"] >= 150
    assert counts["runs of the simplified for IREE file"] >= 60
    assert counts["values of generated C"] >= 100 or not shutil.which("cc")


@pytest.mark.needs("paddle")
def test_paddle_programs():
    assert_enough(counts_of("paddle", range(120 * SCALE)), 120 * SCALE)
