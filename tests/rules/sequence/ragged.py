"""An oracle for Paddle ops that take ragged batches."""

import numpy as np

from infer_rules.core.registry import find_rule
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal, RefusalError
from tests.rules.harness import calls_the_runtime


def halves(rows):
    """The lengths of two sequences that share these rows, if there are enough for two."""
    return [rows] if rows < 2 else [rows // 2, rows - rows // 2]


def _lengths(batches):
    """Each batch has as many sequences as the others.

    The kit varies contents to see whether a size needs a symbol of its own. So the contents of the
    first batch choose between one sequence and two.
    """
    arrays = list(batches.values())
    is_cut = all(len(x) >= 2 for x in arrays) and any(x.any() for x in arrays[:1])
    return {name: halves(len(x)) if is_cut else [len(x)] for name, x in batches.items()}


def ragged(name, *operands, unless=None):
    """Run an op with these operands as ragged batches, unless the named lengths are given."""

    def paddle(**given):
        params = find_rule(name).info.params
        fields = [(p.name, p.type, given.get(p.name, p.default)) for p in params]
        cut = [] if unless in given else [operand for operand in operands if operand in given]
        lengths = _lengths({operand: given[operand] for operand in cut})
        request = name.removeprefix("paddle."), fields, lengths
        reply = PADDLE.call("tests.rules.sequence.ragged_runner:run", *request)
        if isinstance(reply, Refusal):
            raise RefusalError(reply)
        return tuple(seen and np.zeros(seen.shape, seen.dtype) for seen in reply)

    return calls_the_runtime(paddle)


def kernel(name, *operands, lengths=None):
    """Like `ragged`, for an op with no Python entry. `lengths(given)` may cut the operands."""

    def paddle(**given):
        info = find_rule(name).info
        fields = [(p.name, p.type, given.get(p.name, p.default)) for p in info.params]
        firsts = {key: x[0] if isinstance(x := given[key], list) else x for key in operands}
        cuts = lengths(given) if lengths else {key: [cut] for key, cut in _lengths(firsts).items()}
        request = name.removeprefix("paddle."), fields, [None] * len(info.results), cuts
        reply = PADDLE.call("tests.rules.fused.legacy_runner:run", *request)
        if isinstance(reply, Refusal):
            raise RefusalError(reply)
        return tuple(seen and np.zeros(seen.shape, seen.dtype) for seen in reply)

    return calls_the_runtime(paddle)
