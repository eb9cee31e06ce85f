"""The contract as JSON data, in the words that a person would choose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from constraints import (
    EQ,
    GE,
    OR,
    Atom,
    Condition,
    Dim,
    DimExpr,
    all_of,
    is_symbol,
    key_of,
    scaled,
    split,
)
from symshape.analysis.facts import Fact
from symshape.contracts.contract import Contract
from symshape.contracts.indices import IndexRange, Indices
from symshape.formats.registry import format_of
from symshape.reporting.entries import FORMAT_VERSION, Entries, Json, origin
from symshape.reporting.notes import unknown_causes, warnings_of


class ContractEntries(Entries):
    """Entries for the lines of a contract, each with the facts that cause it."""

    def condition(self, condition: Condition) -> str:
        """Choices for one size read as a set: `mask in {1, past + seq}`."""
        if condition.kind is OR and len(condition.symbols) > 1:
            for atom in sorted(condition.symbols, key=lambda atom: atom.name):
                values = [_value_given(part, atom) for part in condition.args]
                if None not in values:
                    ordered = sorted((v for v in values if v is not None), key=key_of)
                    shown = map(self.printer.show, ordered)
                    return f"{atom.name} in {{{', '.join(shown)}}}"
        return self.printer.show(condition)

    def cause(self, fact: Fact) -> Json:
        return self.fact(fact) | {"expr": self.condition(fact.condition)}

    def lines(self, facts: Sequence[Fact]) -> list[Json]:
        """A lower and an upper bound on one size make one line, with two causes."""
        groups: dict[object, list[Fact]] = {}
        for fact in facts:
            groups.setdefault(_subject(fact.condition), []).append(fact)
        found = []
        for group in groups.values():
            group.sort(key=lambda fact: _is_upper_bound(fact.condition))
            causes = list(map(self.cause, group))
            joint = self.printer.show(all_of(fact.condition for fact in group))
            found.append({"expr": joint if group[1:] else causes[0]["expr"], "causes": causes})
        return found

    def lines_apart(self, facts: Sequence[Fact]) -> list[Json]:
        return [line for fact in facts for line in self.lines([fact])]

    def conditions(self, contract: Contract) -> Json:
        return {
            "requirements": self.lines(contract.requirements),
            "declarations": self.lines_apart(contract.declarations),
            "on_contents": self.lines(contract.on_contents),
            "assumptions": self.lines_apart(contract.assumptions),
        }

    def _unchecked(self, contract: Contract) -> list[Json]:
        """No runtime compares labels, and only some check the sizes that a file fixes."""
        if contract.analysis.program.read_guards:  # the runtime checks all that they declare
            return []
        trusts_numbers = not format_of(contract.analysis.program).checks_fixed_sizes
        return [
            {"size": self.size(size), "axes": [list(axis) for axis in axes]}
            for size, axes in contract.axes().items()
            if (trusts_numbers if isinstance(size, int) else axes[1:] or not is_symbol(size))
        ]

    def indices(self, ranges: Mapping[str, IndexRange]) -> list[Json]:
        return [
            {"input": name, "min": self._item(least), "max": self._item(most)}
            for name, (least, most) in ranges.items()
        ]

    def contract(self, contract: Contract) -> Json:
        return {
            "format_version": FORMAT_VERSION,
            "inputs": {name: self.value(x) for name, x in contract.inputs.items()},
            **self.conditions(contract),
            "indices": self.indices(Indices(contract.analysis).ranges),
            "refusals_assume": self.lines(contract.refusals_assume),
            "unchecked": self._unchecked(contract),
            "symbols": self._symbols(contract),
            "definitions": self.printer.definitions,
            "unknown": unknown_causes(contract.analysis),
            "warnings": warnings_of(contract.analysis, contract.assumptions_hold),
        }

    def _symbols(self, contract: Contract) -> Json:
        """The symbols that were renamed from the file, and the fresh ones that a line mentions."""
        found: Json = {
            name: {"label": text} for name, text in contract.analysis.symbols.labels.items()
        }
        for name, (fresh, op) in contract.analysis.refinement().fresh.items():
            if self.printer.has_shown(fresh.symbol):
                found[name] = origin(fresh, op)
        return found


def _subject(condition: Condition) -> Dim | Condition:
    """The size that a bound compares with a number. Any other condition is its own subject."""
    if condition.kind is not GE:
        return condition
    expr = condition.args[0]
    size: Dim = expr - expr.const
    signs = {k > 0 for _, k in expr.terms}
    if len(signs) > 1:
        return condition
    return -size if _is_upper_bound(condition) else size


def _is_upper_bound(condition: Condition) -> bool:
    return condition.kind is GE and all(k < 0 for _, k in condition.args[0].terms)


def _value_given(part: Condition, atom: Atom) -> Dim | None:
    """The value that an equality gives a symbol, if that is no harder to read."""
    if part.kind is not EQ and not (part.kind is GE and part.args[0].hi == 0):
        return None
    k, rest = split(part.args[0], atom)
    if k not in (1, -1) or (isinstance(rest, DimExpr) and atom in rest.symbols):
        return None
    value = scaled(rest, -1 if k == 1 else 1)
    return value if isinstance(value, int) or all(c > 0 for _, c in value.terms) else None
