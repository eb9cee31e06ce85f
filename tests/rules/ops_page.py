"""Write docs/ops.md, the list of ops and of who checked each: `python -m tests.rules.ops_page`."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from infer_rules.core.registry import all_rules
from symshape.formats.onnx.runtime import oracle as onnx_oracle
from symshape.testing import REFERENCE, RUNTIME
from tests.rules.harness import CHECKED, RUNTIME_CALLERS, import_all_tests

PAGE = Path(__file__).parents[2] / "docs" / "ops.md"
CALL = "builtin.call"  # of a function in an ONNX model
UNCHECKED = "not checked against a runtime"

INTRODUCTION = f"""\
# Ops

Every op that has a shape rule, and the oracle that its property test compares the rule with.
An op that is not listed gives unknown results, unless you [register a rule](testing.md).

- A Paddle rule also serves the op's in-place variant, such as `relu_`.
- An ONNX rule is tested at each version of its op, from opset 7 on, that an oracle can run.
  ONNX's reference evaluator stands in where onnxruntime has no kernel.
- An op marked "{UNCHECKED}" has no CPU kernel, or cannot be called alone.
  Its rule is tested on examples from its documentation, or against a model of the op in NumPy.

`python -m tests.rules.ops_page` writes this page.
"""


def is_onnx(rule):
    return rule.name == CALL or (rule.info.variadic and not rule.name.startswith("builtin."))


def oracle_of(rule):
    oracle = CHECKED.get(rule.name)
    if oracle not in (RUNTIME, REFERENCE, *RUNTIME_CALLERS):
        return UNCHECKED
    if not is_onnx(rule):
        return "Paddle"
    native = rule.name == CALL or (oracle is not REFERENCE and onnx_oracle.runs_natively(rule))
    return "onnxruntime" if native else "ONNX reference"


def section(title, rules):
    oracles = {
        name: ", ".join(sorted({oracle_of(rule) for rule in versions}))
        for name, versions in groupby(rules, lambda rule: rule.name)
    }
    counts = "; ".join(f"{who}: {n}" for who, n in Counter(oracles.values()).most_common())
    rows = "".join(f"| `{name}` | {who} |\n" for name, who in oracles.items())
    return (
        f"\n## {title}\n\n{len(oracles)} ops. {counts}.\n\n| Op | Oracle |\n| --- | --- |\n{rows}"
    )


def page_text():
    import_all_tests()
    ours = [rule for rule in all_rules() if rule.function.__module__.startswith("infer_rules.")]
    return (
        INTRODUCTION
        + section("ONNX", [rule for rule in ours if is_onnx(rule)])
        + section("Paddle", [rule for rule in ours if not is_onnx(rule)])
    )


if __name__ == "__main__":
    PAGE.write_text(page_text())
