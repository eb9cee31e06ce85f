"""What a format offers the test kit: one op with concrete arguments, run in the real runtime."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from infer_rules.core.call import NEWEST
from infer_rules.core.registry import Rule
from infer_rules.core.signature import Param
from symshape.runtimes.results import Answer, Refusal


class Example(NamedTuple):
    """One op with concrete arguments, as both the rule and the oracle get it."""

    rule: Rule
    name: str
    version: int
    arguments: dict[str, Any]
    result_count: int
    literals: frozenset[str] | None = None  # the mutable attributes that are no operands, if fixed

    @property
    def label(self) -> str:
        """The op as `check_rule` takes it."""
        return self.name if self.version == NEWEST else f"{self.name}-{self.version}"

    def given(self) -> list[tuple[Param, Any]]:
        params = self.rule.info.params
        return [(p, self.arguments[p.name]) for p in params if p.name in self.arguments]


def with_named_results(example: Example) -> Example:
    """Unless the example says otherwise, the op has the results that its signature names."""
    return example._replace(result_count=example.result_count or len(example.rule.info.results))


class OpOracle(NamedTuple):
    ask: Callable[[Example], Answer | Refusal]
    ask_reference: Callable[[Example], Answer | Refusal] | None = None  # a second implementation
    fitted: Callable[[Example], Example] = with_named_results  # to the op's form at its version
    # How the rule's signature differs from the real op's. None if this example does not show it.
    signature_faults: Callable[[Example], list[str] | None] = lambda example: []
