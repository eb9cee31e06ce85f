"""The dialect's rules, held to the ops that Paddle registers."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from infer_rules.core.registry import all_rules, find_rule
from infer_rules.core.signature import Role
from infer_rules.onednn.namesakes import NAMESAKES
from symshape.formats.paddle.runtime import PADDLE
from tests.rules.harness import needs_paddle
from tests.rules.onednn.oracles import RUNNER
from tests.rules.static_checks import checked_statically

pytestmark = needs_paddle

SPARSE = re.compile("_(sp|sr|sparse_grad)_?$")


@cache
def registered():
    """The signatures of the dialect's ops and of their namesakes. No header lists the names."""
    library = Path(find_spec("paddle").origin).with_name("base") / "libpaddle.so"
    names = {name.decode() for name in re.findall(rb"onednn_op\.(\w+)", library.read_bytes())}
    kinds = [f"{dialect}.{name}" for dialect in ("onednn_op", "1") for name in sorted(names)]
    return PADDLE.call(f"{RUNNER}:signatures", kinds, seconds=60)


def dense_ops():
    names = [name for name in registered() if name.startswith("onednn_op.")]
    return [name for name in names if not SPARSE.search(name)]


def test_nearly_every_op_of_the_dialect_has_a_rule():
    names = {name.removesuffix("_") for name in dense_ops()}
    lacking = sorted(name for name in names if find_rule(name) is None)
    assert len(names) >= 120
    assert len(lacking) <= 0.05 * len(names), lacking


@checked_statically(*[f"onednn_op.{name}" for name in NAMESAKES])
def test_an_op_that_shares_a_rule_has_the_operands_and_results_of_its_namesake():
    met = set()
    for name in dense_ops():
        if (short := name.removeprefix("onednn_op.")).removesuffix("_") in NAMESAKES:
            operands, attributes, results = registered()[name]
            plain = registered()[f"pd_op.{short}"]
            assert (operands, results) == (plain[0], plain[2]), name
            assert set(attributes) >= set(plain[1]), name
            met |= {short, short.removesuffix("_")}
    assert met >= set(NAMESAKES)


def test_each_signature_names_what_the_op_has():
    rules = [rule for rule in all_rules() if rule.name.startswith("onednn_op.")]
    for rule in rules:
        operands, attributes, results = registered().get(rule.name) or registered()[f"{rule.name}_"]
        named = {param.name for param in rule.info.having(Role.ATTRIBUTE)}
        assert named <= set(attributes), rule.name
        if rule.name.removeprefix("onednn_op.") not in NAMESAKES:
            assert [param.name for param in rule.info.having(Role.OPERAND)] == operands, rule.name
            assert [result.name for result in rule.info.results] == results, rule.name
    assert len(rules) > len(NAMESAKES)
