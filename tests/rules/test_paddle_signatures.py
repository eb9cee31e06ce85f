"""Files are read by the signatures, so each must match the op's class in Paddle's own header.

Unlike the property tests, this reaches the ops that cannot run on a CPU.
"""

import re
from importlib.util import find_spec
from pathlib import Path

from infer_rules.core.registry import all_rules
from infer_rules.core.signature import Role
from tests.rules.harness import needs_paddle

HEADER = "include/paddle/fluid/pir/dialect/operator/ir/pd_op.h"


def op_classes():
    text = Path(find_spec("paddle").origin).parent.joinpath(HEADER).read_text()
    for body in text.split("\nclass ")[1:]:
        if (name := re.search(r'return "pd_op\.(\w+)"', body)) and "&argument" in body:
            yield f"paddle.{name[1]}", body


def faults(info, body):
    operands = re.findall(r"(\w+)\(\) \{ return operand_source\(", body)
    results = re.findall(r"(\w+)\(\) \{ return result\(", body)
    parameters = re.search(r"void Build\(.*?&argument(.*)\);", body)[1]
    attributes = set(re.findall(r"[ &](\w+)(?:=|,|$)", parameters)) - set(operands)
    takers = [
        param.name
        for param in info.having(Role.OPERAND, Role.MUTABLE)
        if param.role is Role.OPERAND or param.name not in attributes
    ]
    if len(takers) != len(operands) or any(
        ours != theirs and ours in operands for ours, theirs in zip(takers, operands, strict=True)
    ):
        yield f"its operands are {operands}, not {takers}"
    if strangers := {param.name for param in info.having(Role.ATTRIBUTE)} - attributes:
        yield f"it has no attribute {sorted(strangers)}"
    if max(len(results), 1) != len(info.results):
        yield f"its results are {results}"


@needs_paddle
def test_signatures_match_the_ops_classes():
    rules = {rule.name: rule for rule in all_rules()}
    pairs = [
        (name, rule, body)
        for name, body in op_classes()
        if (rule := rules.get(name) or rules.get(name.removesuffix("_")))
    ]
    assert len(pairs) > 500
    assert [f"{name}: {f}" for name, rule, body in pairs for f in faults(rule.info, body)] == []
