"""What the report and the contract of one program say of its runs."""

from collections import defaultdict
from functools import cached_property
from itertools import product, repeat
from typing import NamedTuple

import symshape
from tests.differential.formulas import Formulas
from tests.differential.runs import Array, observed


class Fault(AssertionError):
    """symshape disagrees with the runtime. `kind` names the part that is at fault."""

    def __init__(self, kind, message):
        super().__init__(f"{kind}: {message}")
        self.kind = kind


class Claim(NamedTuple):
    """A formula, and the number or the truth that it must have."""

    formulas: Formulas
    formula: str | int
    wanted: int
    kind: str
    about: str

    def open_symbols(self, sizes):
        return self.formulas.symbols(self.formula) - sizes.keys()

    def holds(self, sizes):
        return self.formulas.value(self.formula, sizes) == self.wanted

    def fails(self, sizes):
        """Whether these sizes are enough to show it false."""
        return not self.open_symbols(sizes) and not self.holds(sizes)

    def may_fail(self, sizes):
        names = sorted(self.open_symbols(sizes))
        trials = product((0, 1, 2, -1, 7, -7), repeat=len(names))
        return len(names) > 3 or not all(
            self.holds(sizes | dict(zip(names, numbers, strict=True))) for numbers in trials
        )

    def fault(self, sizes):
        found = "nothing" if self.open_symbols(sizes) else self.formulas.value(self.formula, sizes)
        text = f"{self.about}: {self.formula} gives {found}, and the run has {self.wanted}"
        return Fault(self.kind, f"{text}, at {sizes}")


def _conditions(data, kind, *keys):
    formulas, found = Formulas(data["definitions"]), []
    for line in (line for key in keys for line in data[key]):
        cause = line.get("causes", [line])[0]
        about = f"{cause.get('op')} {cause.get('at')} ({cause['reason']})"
        found.append(Claim(formulas, line["expr"], True, f"{kind} of {cause.get('op')}", about))
    return found


def _places(entry, real):
    """Each formula of an entry, with the number that the run has in its place."""
    pairs = [(entry, real)]
    for entry, real in pairs:
        if isinstance(real, Array):
            yield "fit of the element type", int(entry.get("dtype") in (None, real.dtype)), 1
            if (shape := entry.get("shape", [])) is not None:
                yield "rank", len(shape), len(real.shape)
                yield from zip(repeat("shape"), shape, real.shape)
            yield from zip(repeat("contents"), entry.get("data", ()), real.items or ())
        elif "length" in entry:
            yield "length", entry["length"], len(real)
            items = entry.get("items") or [entry.get("element")] * len(real)
            pairs += [pair for pair in zip(items, real, strict=False) if pair[0]]


class Promise:
    """The contract takes long to reduce, so it is made only when something asks for it."""

    def __init__(self, model):
        self._model, self.report = model, symshape.infer(model).to_dict()
        self._formulas = Formulas(self.report["definitions"])
        self.constraints = _conditions(self.report, "constraint", "constraints")
        self.assumptions = _conditions(self.report, "assumption", "assumptions")

    @cached_property
    def _contract(self):
        return symshape.contract(self._model)

    @cached_property
    def requirements(self):
        return _conditions(self._contract, "contract", "requirements")

    @cached_property
    def on_contents(self):
        return _conditions(self._contract, "contract", "on_contents")

    @cached_property
    def premises(self):
        """An input that breaks one of these may run although it breaks a constraint."""
        keys = "assumptions", "refusals_assume"
        return self.assumptions + _conditions(self._contract, "assumption", *keys)

    def claims(self, arrays, section="values"):
        """What the entries of the report say of these arrays, in the order of the program."""
        return [
            Claim(self._formulas, formula, number, "formula", f"the {what} of {name}")
            for name, entry in self.report[section].items()
            if name in arrays
            for what, formula, number in _places(entry, arrays[name])
            if formula is not None and formula != number
        ]

    def input_sizes(self, feeds):
        arrays = {name: observed(array, False) for name, array in feeds.items()}
        return self.with_bound({}, self.claims(arrays, "inputs"))

    def with_bound(self, sizes, claims):
        """A symbol takes the number at the first place where it stands alone."""
        alone = [c for c in reversed(claims) if c.formulas.symbols(c.formula) == {c.formula}]
        return {claim.formula: int(claim.wanted) for claim in alone} | sizes

    def bounds(self):
        return [
            Claim(self._formulas, f"{name} {sign} {entry[end]}", True, "bound", entry["reason"])
            for name, entry in self.report["symbols"].items()
            for end, sign in (("min", ">="), ("max", "<="))
            if entry.get(end) is not None
        ]


def check(claims, sizes):
    """Raise a Fault unless some numbers for the open symbols make the claims true.

    A symbol for contents stays open if no value shows it alone. One such symbol is searched for,
    and a claim with several is passed over.
    """
    by_symbol = defaultdict(list)
    for claim in claims:
        if len(names := claim.open_symbols(sizes)) == 1:
            by_symbol[min(names)].append(claim)
        elif claim.fails(sizes):
            raise claim.fault(sizes)
    for name, group in by_symbol.items():
        shown = {claim.wanted for claim in group}
        if not any(
            all(claim.holds(sizes | {name: number}) for claim in group)
            for number in _candidates(shown, sizes)
        ):
            raise Fault(group[0].kind, f"no {name} fits {[c[1:3] for c in group]}, at {sizes}")


def _candidates(shown, sizes):
    yield from shown
    yield from range(-8, 64)
    reach = 4 * max(64, *map(abs, shown), *sizes.values())
    yield from range(64, min(reach, 20_000))
    yield from range(-8, -min(reach, 2_000), -1)
