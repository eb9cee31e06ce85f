"""Paddle's own word on examples of ops whose results the kit cannot compare."""

from symshape.formats.paddle.runtime import oracle as paddle_oracle
from symshape.runtimes.results import Answer
from symshape.testing import RUNTIME
from symshape.testing.examples import example_of
from symshape.testing.oracles import ask, fitted


def paddle_builds(name, arguments):
    """Whether the op passes Paddle's static shape check, which needs no kernel."""
    return paddle_oracle.signature_faults(example_of(name, arguments)) is not None


def paddle_runs(name, arguments):
    return isinstance(ask(RUNTIME, fitted(example_of(name, arguments), RUNTIME)), Answer)
