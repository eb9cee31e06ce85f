"""Proposing the widest TensorRT profile that meets a contract, within the user's ranges."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from constraints import Atom, Cond, ConstraintStore, eq, evaluate, substitute
from constraints.queries import closest, greatest_values
from infer_rules import ModelError, ShapeError
from symshape.contracts.contract import Contract
from symshape.profiles.inputs import ProfileInputs, atoms_of
from symshape.profiles.trtexec import NUMBER, POINTS, Profile
from symshape.support.text import clipped, no_such

_MAX_FLAGS = 6  # in one condition, for all their values to be tried


class _Range(NamedTuple):
    lo: int
    best: int | None
    hi: int


def proposed(contract: Contract, inputs: ProfileInputs, text: str) -> Profile:
    """A profile that serves every value of the flags, or else some value of them."""
    atoms = atoms_of(size for sizes in inputs.formulas.values() for size in sizes)
    symbols = {atom.name: atom for atom in sorted(atoms, key=lambda atom: contract.rank(atom.name))}
    ranges = _ranges(contract, symbols, text)
    facts: list[Cond] = [fact.condition for fact in contract.binding()]
    if cases := list(_for_all_flags(contract, inputs)):
        with suppress(ShapeError):
            return _widest(contract, inputs, [*facts, *cases], symbols, ranges)
    return _widest(contract, inputs, facts, symbols, ranges)


def _for_all_flags(contract: Contract, inputs: ProfileInputs) -> Iterator[Cond]:
    """Each requirement that has flags, at every value of them that the contract allows."""
    flags = {atom for atom in inputs.free if (atom.lo, atom.hi) == (0, 1)}
    on_flags = [fact.condition for fact in contract.binding() if fact.condition.symbols <= flags]
    for fact in contract.requirements:
        own = sorted(fact.condition.symbols & flags, key=lambda atom: atom.name)
        for values in product((0, 1), repeat=len(own)) if 0 < len(own) <= _MAX_FLAGS else ():
            case = dict(zip(own, values, strict=True))
            if not ConstraintStore([*on_flags, *[eq(a.expr, case[a]) for a in own]]).conflict():
                yield substitute(fact.condition, {atom.name: case[atom] for atom in own})


def _ranges(contract: Contract, symbols: Mapping[str, Atom], text: str) -> dict[Atom, _Range]:
    ranges = {}
    for item in text.replace(",", " ").split():
        found = re.fullmatch(rf"(.+)=({NUMBER}(?:\.\.{NUMBER}){{0,2}})", item)
        if found is None:
            raise ModelError(f"{clipped(item)!r} is no range: write h=200..600 or h=200..256..600")
        name = contract.analysis.symbols.name_for(found[1])
        if name not in symbols:
            raise ModelError(no_such("size", name, symbols))
        numbers = list(map(int, found[2].split("..")))
        if numbers != sorted(numbers):
            raise ModelError(f"the numbers in {item} must not fall")
        if numbers[0] < symbols[name].lo:
            raise ModelError(f"{name} cannot be {numbers[0]}")
        best = numbers[1] if len(numbers) == 3 else None
        ranges[symbols[name]] = _Range(numbers[0], best, numbers[-1])
    return ranges


def _widest(
    contract: Contract,
    inputs: ProfileInputs,
    binding: Sequence[Cond],
    symbols: Mapping[str, Atom],
    given: Mapping[Atom, _Range],
) -> Profile:
    facts = list(binding)
    facts += [(atom.expr >= lo) & (atom.expr <= hi) for atom, (lo, _, hi) in given.items()]
    store = ConstraintStore(facts)
    if any(fact is False for fact in facts) or store.conflict():
        raise ShapeError("no sizes within these ranges meet the contract")
    ranges = dict(given)
    unranged = [atom for atom in symbols.values() if atom not in given]
    greatest = greatest_values(store, [atom.expr for atom in unranged])
    for atom in unranged:
        if (most := greatest[atom.expr]) is None:
            name = atom.name
            raise ModelError(f"{name} has no upper limit: give it a range, as in {name}=1..8")
        ranges[atom] = _Range(1, None, most)
    facts += [f.condition for f in contract.assumptions if f.condition.symbols <= ranges.keys()]

    def point(wishes: Mapping[Atom, int], floor: Mapping[str, int]) -> dict[str, int]:
        limits = [atom.expr >= floor[atom.name] for atom in ranges if floor]
        if (found := closest([*facts, *limits], wishes)) is None:
            raise ShapeError("no sizes within these ranges were found to meet the contract")
        return found

    least = point({atom: span.lo for atom, span in ranges.items()}, {})
    highest = {atom: span.hi for atom, span in ranges.items()}
    reach = point(highest, least)
    wishes = {
        atom: (least[atom.name] + reach[atom.name]) // 2 if span.best is None else span.best
        for atom, span in ranges.items()
    }
    best = point(wishes, least)
    return {
        name: {
            n: [evaluate(size, sizes) or 0 for size in row] for n, row in inputs.formulas.items()
        }
        for name, sizes in zip(POINTS, (least, best, point(highest, best)), strict=True)
    }
