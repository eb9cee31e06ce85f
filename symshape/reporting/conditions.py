"""A contract's conditions and symbols as rows of a table. The JSON has every detail."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from constraints import GE, Dim, DimExpr, InconsistentError, maximum, minimum, split
from symshape.analysis.facts import Fact, Source
from symshape.contracts.contract import Contract
from symshape.contracts.elements import for_every_element
from symshape.contracts.reduction import reduce_facts
from symshape.contracts.summary import Summary, at_least_one, far_part, is_far, summarized
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import origin
from symshape.reporting.table import source, span

Rows = list[list[str]]

SEE_JSON = "--format json gives them"


class ConditionRows(NamedTuple):
    requirements: Rows
    declarations: Rows
    on_contents: Rows
    assumptions: Rows
    far_limit: Rows  # one row for all the assumptions that only huge sizes can break
    refusals_assume: Rows
    folded: Rows  # what the rows above leave out
    symbols: dict[str, Rows]  # for each fresh symbol, its range and what it stands for
    definitions: dict[str, str]


def condition_rows(
    contract: Contract, entries: ContractEntries, *, with_refusals: bool = False
) -> ConditionRows:
    summary = summarized(contract)
    refusals = contract.refusals_assume if with_refusals else ()
    if refusals and summary.nonempty and contract.assumptions_hold:
        refusals = _beyond(refusals, at_least_one(summary.nonempty), contract)
    return _Writer(contract, entries).all(summary, refusals)


def unreduced_rows(contract: Contract, entries: ContractEntries) -> ConditionRows:
    """For a contract that no input meets, which has no reduced form."""
    summary = Summary(contract.solved_requirements, (), contract.solved_assumptions.facts)
    return _Writer(contract, entries).all(summary, (), with_bounds=False)


def _beyond(facts: Sequence[Fact], given: list[Fact], contract: Contract) -> tuple[Fact, ...]:
    try:
        return reduce_facts(facts, given, contract.rank)
    except InconsistentError:
        return tuple(facts)


class _Writer:
    def __init__(self, contract: Contract, entries: ContractEntries) -> None:
        self._contract, self._entries = contract, entries
        self._show = entries.printer.show

    def all(
        self, summary: Summary, refusals: Sequence[Fact], *, with_bounds: bool = True
    ) -> ConditionRows:
        far = [fact for fact in summary.assumptions if is_far(fact)]
        far_refusals = [fact for fact in refusals if is_far(fact)]
        return ConditionRows(
            requirements=self._rows(summary.requirements),
            declarations=self._rows(self._contract.declarations, apart=True),
            on_contents=self._rows(summary.on_contents),
            assumptions=self._rows([f for f in summary.assumptions if f not in far], apart=True),
            far_limit=self._far_limit(far and far + far_refusals),
            refusals_assume=self._rows([fact for fact in refusals if fact not in far_refusals])
            + self._far_limit([] if far else far_refusals),
            folded=_folded(summary),
            symbols=self._symbols(self._contract.content_bounds if with_bounds else ()),
            definitions=self._entries.printer.definitions,
        )

    def _rows(self, facts: Sequence[Fact], *, apart: bool = False) -> Rows:
        short = for_every_element([fact.condition for fact in facts], self._contract.inputs)
        once = {short[f.condition]: f._replace(condition=short[f.condition]) for f in facts}
        lines = (self._entries.lines_apart if apart else self._entries.lines)(list(once.values()))
        return [
            ["" if number else line["expr"], "", cause]
            for line in lines
            for number, cause in enumerate(dict.fromkeys(map(source, line["causes"])))
        ]

    def _far_limit(self, facts: Sequence[Fact]) -> Rows:
        """Sizes that are all within the tightest of these limits meet every one of them."""
        if len(facts) < 2:
            return self._rows(facts)
        parts = [far_part(fact.condition) for fact in facts]
        rooms: list[DimExpr] = [part.args[0] for part in parts if part is not None]
        sizes = dict.fromkeys(self._show(room.const - room) for room in rooms)
        limits = [room.const for room in rooms]
        reason = source(self._entries.fact(facts[limits.index(min(limits))]))
        if len(set(limits)) > 1:
            reason += f" (the tightest of {len(limits)} such limits; {SEE_JSON})"
        return [[f"{', '.join(sizes)} <= {min(limits)}", "", reason]]

    def _symbols(self, bounds: Iterable[Fact]) -> dict[str, Rows]:
        """Each bound goes with the latest symbol in it."""
        own: dict[str, list[Fact]] = {}
        for fact in bounds:
            if fact.source is Source.SYMBOL_BOUND and fact.kind != "identity":
                names = [atom.name for atom in fact.condition.symbols]
                own.setdefault(max(names, key=self._contract.rank), []).append(fact)
        # A bound may name a symbol that no row has named yet, which is always an earlier one.
        rows = {}
        for name, (fresh, op) in reversed(self._contract.analysis.refinement().fresh.items()):
            if self._entries.printer.has_shown(fresh.symbol):
                ends, others = self._span(fresh.symbol, own.get(name, []))
                rows[name] = [[name, ends, source(origin(fresh, op))]]
                rows[name] += [["", self._entries.condition(f.condition), f.reason] for f in others]
        return dict(reversed(rows.items()))

    def _span(self, size: DimExpr, bounds: list[Fact]) -> tuple[str, list[Fact]]:
        """The symbol's range in words, and the bounds that are no end of a range."""
        assert size.atom is not None
        lo, hi = self._contract.analysis.store.quick_bounds(size)
        los: list[Dim] = [lo] if isinstance(lo, int) else []
        his: list[Dim] = [hi] if isinstance(hi, int) else []
        others = []
        for fact in bounds:
            is_bound = fact.condition.kind is GE
            k, rest = split(fact.condition.args[0], size.atom) if is_bound else (0, 0)
            if k not in (1, -1) or (isinstance(rest, DimExpr) and size.atom in rest.symbols):
                others.append(fact)
            elif k == 1:
                los.append(-rest)
            else:
                his.append(rest)
        least = self._show(maximum(*los)) if los else None
        return span(least, self._show(minimum(*his)) if his else None), others


def _folded(summary: Summary) -> Rows:
    rows = []
    if summary.nonempty:
        empty = " or ".join(f"{atom.name} == 0" for atom in summary.nonempty)
        rows.append([empty, "", f"an empty input has conditions of its own; {SEE_JSON}"])
    if summary.leans_on_assumptions:
        rows.append(["outside the assumptions", "", f"the requirements are longer; {SEE_JSON}"])
    return rows
