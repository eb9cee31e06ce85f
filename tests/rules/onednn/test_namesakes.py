"""A oneDNN op that shares a rule is run on the examples that the test of its namesake draws."""

import numpy as np
import pytest

from infer_rules.core.call import NEWEST
from infer_rules.onednn.namesakes import NAMESAKES
from symshape.runtimes.results import Refusal
from symshape.testing import RUNTIME
from symshape.testing.examples import example_of
from symshape.testing.fuzzing import fuzzed
from symshape.testing.oracles import ask, fitted
from tests.rules.backend import seeded_backend
from tests.rules.harness import DRAWN, Op, checked_in_programs, import_all_tests, needs_paddle
from tests.rules.onednn.oracles import arrays, has_empty_operand, placed

pytestmark = needs_paddle

# These have no such test, or no function that builds them.
NO_STRATEGY = ["conv2d_transpose_bias", "legacy_matmul", "soft_relu", "transpose_", "lrn"]
NOT_RUN = "bilinear_interp", "nearest_interp"  # Paddle 3.3 cannot pass them their attributes
# For these, the kernel goes astray at times.
UNKNOWN_AT_TIMES = "expand", "pad", "pool2d", "prelu", "slice", "sum", "transpose"
FORWARD = [name for name in NAMESAKES if not name.endswith("_grad")]
REPLAYED = [name for name in FORWARD if name not in (*NO_STRATEGY, *NOT_RUN)]


@checked_in_programs(*[f"onednn_op.{name}" for name in REPLAYED])
@pytest.mark.parametrize("name", REPLAYED)
def test_the_shared_rule_agrees_with_onednn(name):
    ours, plain = f"onednn_op.{name}", f"paddle.{name}"
    import_all_tests()
    arguments_for, demands = DRAWN[plain]
    run, accepted = placed(ours), []

    def in_paddle(given):
        reply = ask(RUNTIME, fitted(example_of(plain, given), RUNTIME))
        return arrays(reply if isinstance(reply, Refusal) else reply.results)

    def oracle(**given):
        """The rule need not follow oneDNN where it refuses more, or skips a check when empty.

        Its batch_norm checks no statistic's length, and reads past the end of a short one.
        """
        if has_empty_operand(given) or name == "batch_norm":
            in_paddle(given)
        try:
            results = run(**given)
        except RuntimeError:
            results = in_paddle(given)
            is_lifted = name == "slice" and given["input"].dtype in ("float32", "int8", "uint8")
            return tuple(map(np.atleast_1d, results)) if is_lifted else results
        if has_empty_operand(dict(enumerate(results))):
            in_paddle(given)
        accepted.append(results)
        return results

    examples = arguments_for(Op(plain, NEWEST)).map(lambda given: example_of(ours, given))
    demands = demands._replace(refusals=False, exact=demands.exact and name not in UNKNOWN_AT_TIMES)
    fuzzed(ours, examples, oracle, demands, seeded_backend(ours))
    assert len(accepted) >= 3
