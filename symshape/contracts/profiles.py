"""The min, opt and max shapes of a TensorRT profile: proposing them, and checking them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from constraints import Atom, Cond, ConstraintStore, evaluate
from constraints.queries import closest, greatest_values
from infer_rules import ModelError, ShapeError, Tensor
from symshape.analysis.setup import input_named
from symshape.contracts.terms import Terms
from symshape.contracts.violations import judge
from symshape.contracts.writing import Writer
from symshape.report import Json
from symshape.text import clipped, no_such

POINTS = ("min", "opt", "max")

Profile = dict[str, dict[str, list[int]]]  # each point's shapes by input

_NUMBER = "[0-9]{1,18}"
_OPTION = re.compile(r"--(min|opt|max)Shapes(?:=(.*))?", re.DOTALL)


class _Range(NamedTuple):
    lo: int
    best: int | None
    hi: int


def profile_entry(terms: Terms, text: str, writer: Writer) -> Json:
    is_given = re.search(r"--\w*Shapes", text)
    profile = _read(terms, text) if is_given else _proposed(terms, _ranges(terms, text))
    violations = [
        violation | {"point": point}
        for point, shapes in profile.items()
        for violation in judge(terms, shapes, {}, writer).violations
    ]
    options = [
        f"--{point}Shapes=" + ",".join(_spelled(*each) for each in shapes.items())
        for point, shapes in profile.items()
        if shapes
    ]
    return profile | {"trtexec": shlex.join(options), "violations": violations + _disorder(profile)}


def _spelled(name: str, shape: list[int]) -> str:
    quoted = f"'{name}'" if re.search("[:,]", name) else name
    return f"{quoted}:{'x'.join(map(str, shape))}"


def _dynamic(terms: Terms) -> dict[str, Tensor]:
    found = {}
    for name, x in terms.inputs.items():
        if not isinstance(x, Tensor):
            raise ModelError(f"a profile needs the rank of input {name}: give it with --shape")
        if not all(isinstance(size, int) for size in x.shape):
            found[name] = x
    return found


# ---- checking


def _read(terms: Terms, text: str) -> Profile:
    """Any other of trtexec's options may stand among these three."""
    given: Profile = {}
    try:
        words = [word.strip() for word in shlex.split(text)]
    except ValueError as error:
        raise ModelError(f"the profile cannot be read: {str(error).lower()}") from None
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if option := _OPTION.fullmatch(word):
            given[option[1]] = _shapes(terms, following if option[2] is None else option[2])
    for point in POINTS:
        if point not in given:
            raise ModelError(f"the profile lacks --{point}Shapes")
        if missing := [name for name in _dynamic(terms) if name not in given[point]]:
            raise ModelError(f"--{point}Shapes lacks the input {missing[0]}")
    return {point: given[point] for point in POINTS}


def _shapes(terms: Terms, text: str) -> dict[str, list[int]]:
    shapes = {}
    for item in re.split(r"(?<=[0-9]),", text):
        found = re.fullmatch(rf"'?(.+?)'?:({_NUMBER}(?:x{_NUMBER})*)", item)
        if found is None:
            raise ModelError(f"{clipped(item)!r} is no shape: write it as in x:1x3x224x224")
        input_named(terms.analysis.program, found[1])
        shapes[found[1]] = list(map(int, found[2].split("x")))
    return shapes


def _disorder(profile: Profile) -> list[Json]:
    return [
        {
            "expr": f"{lower} <= {upper}",
            "kind": "shape",
            "reason": f"{name}.shape[{axis}] is {a} in {lower} and {b} in {upper}",
            "sizes": {},
            "point": upper,
        }
        for lower, upper in (POINTS[:2], POINTS[1:])
        for name, shape in profile[lower].items()
        for axis, (a, b) in enumerate(zip(shape, profile[upper].get(name, ()), strict=False))
        if a > b
    ]


# ---- proposing


def _symbols(terms: Terms) -> dict[str, Atom]:
    found = [atom for size in terms.axes() if not isinstance(size, int) for atom in size.symbols]
    rank = terms.analysis.refinement().rank
    return {atom.name: atom for atom in sorted(found, key=lambda atom: rank(atom.name))}


def _ranges(terms: Terms, text: str) -> dict[Atom, _Range]:
    symbols, ranges = _symbols(terms), {}
    for item in text.replace(",", " ").split():
        found = re.fullmatch(rf"(.+)=({_NUMBER}(?:\.\.{_NUMBER}){{0,2}})", item)
        if found is None:
            raise ModelError(f"{clipped(item)!r} is no range: write h=200..600 or h=200..256..600")
        name = terms.analysis.symbols.name_for(found[1])
        if name not in symbols:
            raise ModelError(no_such("size", name, symbols))
        numbers = list(map(int, found[2].split("..")))
        if numbers != sorted(numbers):
            raise ModelError(f"the numbers in {item} must not fall")
        best = numbers[1] if len(numbers) == 3 else None
        ranges[symbols[name]] = _Range(numbers[0], best, numbers[-1])
    return ranges


def _proposed(terms: Terms, given: Mapping[Atom, _Range]) -> Profile:
    inputs = _dynamic(terms)
    facts: list[Cond] = [fact.condition for fact in terms.binding()]
    facts += [(atom.expr >= lo) & (atom.expr <= hi) for atom, (lo, _, hi) in given.items()]
    store = ConstraintStore(facts)
    if store.conflict():
        raise ShapeError("no sizes within these ranges meet the contract")
    ranges = dict(given)
    unranged = [atom for atom in _symbols(terms).values() if atom not in given]
    greatest = greatest_values(store, [atom.expr for atom in unranged])
    for atom in unranged:
        if (most := greatest[atom.expr]) is None:
            name = atom.name
            raise ModelError(f"{name} has no upper limit: give it a range, as in {name}=1..8")
        ranges[atom] = _Range(1, None, most)
    facts += [f.condition for f in terms.assumptions if f.condition.symbols <= ranges.keys()]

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
        name: {n: [evaluate(size, sizes) or 0 for size in x.shape] for n, x in inputs.items()}
        for name, sizes in zip(POINTS, (least, best, point(highest, best)), strict=True)
    }
