"""An oracle for Paddle ops that take ragged batches."""

import numpy as np

from infer_rules.core.registry import find_rule
from symshape.runtimes.answers import Refusal
from symshape.runtimes.child import child
from tests.rules.harness import calls_the_runtime


def halves(rows):
    """The lengths of the sequences that a ragged batch of this many rows is cut into."""
    return [rows] if rows < 2 else [rows // 2, rows - rows // 2]


def ragged(name, *operands, unless=None):
    """Run an op with these operands as ragged batches, unless the named lengths are given."""

    def paddle(**given):
        params = find_rule(name).info.params
        fields = [(p.name, p.type, given.get(p.name, p.default)) for p in params]
        cut = [] if unless in given else [operand for operand in operands if operand in given]
        lengths = {operand: halves(len(given[operand])) for operand in cut}
        request = name.removeprefix("paddle."), fields, lengths
        reply = child("paddle").call("tests.rules.sequence.ragged_runner:run", *request)
        if isinstance(reply, Refusal):
            raise RuntimeError(reply.message)
        return tuple(seen and np.zeros(seen.shape, seen.dtype) for seen in reply)

    return calls_the_runtime(paddle)
