"""Checking given sizes against a contract, and finding the nearest ones that meet it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from constraints import (
    Condition,
    Dim,
    DimExpr,
    InconsistentError,
    Solution,
    eq,
    is_symbol,
    substitute,
)
from infer_rules import Tensor
from symshape.contracts.contract import Contract
from symshape.contracts.nearest import broken, neighbours
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import Json

Numbers = Mapping[str, Sequence[int | None]]  # shapes by input; None leaves a size open

_MAX_ADVISED = 8  # sizes for which the nearest valid numbers are sought


class Verdict(NamedTuple):
    sizes: dict[str, int]  # by symbol
    unsolved: list[Condition]  # what a declared sum says of the sizes that are left open
    violations: list[Json]
    misshapen: bool  # the inputs' own shapes rule the numbers out


def judge(
    contract: Contract, shapes: Numbers, sizes: Mapping[str, int], entries: ContractEntries
) -> Verdict:
    found = dict(sizes)
    axes, wrong = _axes(contract, shapes)
    for _, size, number in axes:
        if is_symbol(size):
            found.setdefault(str(size), number)
    equalities = [substitute(eq(size, number), found) for _, size, number in axes]
    try:
        solution = Solution(c for c in equalities if isinstance(c, Condition))
        found |= {name: v for name, (_, v, _) in solution.bindings.items() if isinstance(v, int)}
    except InconsistentError:
        equalities = [False if isinstance(c, Condition) else c for c in equalities]
    for (where, size, number), equality in zip(axes, equalities, strict=True):
        if equality is False:
            declared = substitute(size, found)
            value = f", which is {declared}" * (isinstance(size, DimExpr) and declared != size)
            wrong.append(_misfit(f"{where} == {size}", f"the model declares {size}{value}", number))
    if wrong:
        return Verdict(found, [], wrong, misshapen=True)
    left = [substitute(equality, found) for equality in equalities]
    unsolved = [equality for equality in left if isinstance(equality, Condition)]
    return Verdict(found, unsolved, _violations(contract, found, entries), misshapen=False)


def _misfit(expr: str, declared: str, number: int) -> Json:
    return {"expr": expr, "kind": "shape", "reason": f"{declared}, not {number}", "sizes": {}}


def _axes(contract: Contract, shapes: Numbers) -> tuple[list[tuple[str, Dim, int]], list[Json]]:
    """Each given number with its place and the model's size there, and the wrong ranks."""
    axes, wrong = [], []
    for name, numbers in shapes.items():
        x = contract.inputs[name]
        if not isinstance(x, Tensor):
            continue
        if x.rank != len(numbers):
            wrong.append(
                _misfit(f"{name}.ndim == {x.rank}", f"{x} has rank {x.rank}", len(numbers))
            )
            continue
        for axis, (size, number) in enumerate(zip(x.shape, numbers, strict=True)):
            if number is not None:
                axes.append((f"{name}.shape[{axis}]", size, number))
    return axes, wrong


def _violations(
    contract: Contract, sizes: Mapping[str, int], entries: ContractEntries
) -> list[Json]:
    """Each broken line, with the nearest valid numbers for each of its sizes if the others stay."""
    advice: dict[str, Json] = {}
    violations = []
    for fact in broken([*contract.binding(), *contract.on_contents], sizes):
        atoms = sorted((a for a in fact.condition.symbols if a.name in sizes), key=lambda a: a.key)
        for atom in atoms:
            if atom.name not in advice and len(advice) < _MAX_ADVISED:
                below, above = neighbours(contract, sizes, atom)
                advice[atom.name] = {"given": sizes[atom.name], "below": below, "above": above}
        known = {atom.name: advice[atom.name] for atom in atoms if atom.name in advice}
        violations.append(entries.cause(fact) | {"sizes": known})
    return violations
