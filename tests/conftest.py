import os
from importlib.util import find_spec
from pathlib import Path

import onnx
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import symshape
from symshape.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=20, derandomize=True, **COMMON)
settings.register_profile("thorough", max_examples=500, derandomize=True, **COMMON)
settings.load_profile(os.environ.get("SYMSHAPE_PROFILE", "quick"))
# Hypothesis also draws the constants of whichever modules are loaded. A seeded test would then get
# other examples whenever other tests have run before it.
providers._get_local_constants = lambda: providers._local_constants


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if find_spec(package := mark.args[0]) is None:
            pytest.skip(f"{package} is not installed")


@pytest.fixture
def unet():
    return str(EXAMPLES / "unet.onnx")


@pytest.fixture
def sampler():
    return str(EXAMPLES / "sampler.json")


@pytest.fixture
def graph():
    header = '<ir_version: 9, opset_import: ["": 18]>\n'
    return lambda text: onnx.parser.parse_model(header + text)


@pytest.fixture
def decoder(graph):
    """A table of 16 positions, and a mask that symshape has declared to be a sum."""
    model = graph("""
        g (float[batch, seq] x, float[batch, past] cache, float[batch, total] mask)
            => (float[?, ?] y)
        <int64 zero = {0}, int64 one = {1}, float[16] table = {0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}> {
            all = Concat<axis = 1>(cache, x)
            shape = Shape(all)
            total = Gather(shape, one)
            positions = Range(zero, total, one)
            [embed] rows = Gather(table, positions)
            masked = Mul(all, mask)
            y = Add(masked, rows)
        }""")
    return symshape.annotate(model, shapes={"mask": "batch,past+seq"})


@pytest.fixture
def command(capsys):
    def run(*words):
        return main(words), *capsys.readouterr()

    return run
