"""Nearly every op on dense tensors that Paddle registers has a rule."""

import re
from importlib.util import find_spec
from pathlib import Path

from infer_rules.core.registry import find_rule
from tests.rules.harness import needs_paddle

FOLDER = "include/paddle/fluid/pir/dialect/operator/ir"
HEADERS = "pd_op.h", "manual_op.h", "control_flow_op.h"
LEAST_SHARE = 0.95


def dense_ops():
    """An in-place variant counts as its plain op. Ops on sparse tensors or rows do not count."""
    folder = Path(find_spec("paddle").origin).parent / FOLDER
    text = "".join((folder / header).read_text() for header in HEADERS)
    names = {name.removesuffix("_") for name in re.findall(r'return "pd_op\.(\w+)"', text)}
    return {name for name in names if not name.endswith(("_sp", "_sr"))}


@needs_paddle
def test_nearly_every_dense_op_has_a_rule():
    ops = dense_ops()
    missing = sorted(name for name in ops if find_rule(f"paddle.{name}") is None)
    assert len(ops) > 1000
    assert len(missing) <= (1 - LEAST_SHARE) * len(ops), missing
