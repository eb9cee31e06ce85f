"""A model's costs as a function of the one size that is left open."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from constraints import Atom, Dim, DimExpr, Rewriter, interval, symbol
from constraints.queries import nearest
from infer_rules import ModelError, ShapeError, Tensor
from symshape.analysis.facts import Fact, Source
from symshape.contracts.contract import Contract
from symshape.contracts.guards import Guarded
from symshape.evaluation.evaluated import Evaluated
from symshape.support.text import clipped

LARGEST = 2**63 - 1  # of a size


def _open_sizes(evaluated: Evaluated) -> list[Atom]:
    """The inputs' sizes, and those of their elements on which the memory depends."""
    analysis = evaluated.analysis
    refinement = analysis.refinement()
    inputs = map(refinement.answer, analysis.program.inputs.values())
    sizes = [f for x in inputs for f in (x.like() if isinstance(x, Tensor) else x).formulas()]
    sizes += [size for size in evaluated.memory.upper_ends if isinstance(size, DimExpr)]
    atoms = {atom for size in sizes for atom in size.symbols if atom.name not in refinement.fresh}
    return sorted(atoms, key=lambda atom: (refinement.rank(atom.name), atom.name))


def _guards_on(size: Atom, contract: Contract) -> list[Fact]:
    """The runtime refuses a number that breaks one of these, though the graph would run."""
    lines = guarded.lines if (guarded := Guarded.of(contract)) else []
    own = [condition for condition, checked in lines if checked and condition.symbols == {size}]
    return [Fact.declared(condition, Source.MODEL_FILE) for condition in own]


class Sweep:
    """`fixed` evaluates the model afresh with one more size, which `evaluated` leaves open."""

    def __init__(
        self, evaluated: Evaluated, fixed: Callable[[str, int], Evaluated | None], purpose: str
    ) -> None:
        sizes = _open_sizes(evaluated)
        if len(sizes) != 1:
            names = clipped(", ".join(atom.name for atom in sizes))
            found = f"{names} are open: fix the others with --size"
            found = (
                found if sizes else "none is open: leave one as a name, as in --shape x=1,3,h,512"
            )
            raise ModelError(f"{purpose} needs exactly one open size, and {found}")
        self.open, self.size, self._fixed = evaluated, sizes[0], fixed
        contract = Contract.of(evaluated.analysis)
        binding = [*contract.binding(), *_guards_on(self.size, contract)]
        self.lines = [fact for fact in binding if self.size in fact.condition.symbols]
        self._facts = [fact.condition for fact in binding]
        assumed = contract.assumptions if contract.assumptions_hold else ()
        self._assumed = [fact.condition for fact in assumed]
        self.at = cache(self._at)

    def valid(self, start: int, step: int, *, assumed: bool = False) -> int | None:
        """The first valid number from `start` up or down. `assumed` keeps the formulas exact."""
        found = nearest(self._facts + self._assumed * assumed, self.size, start, step)
        return found if found is not None and 0 <= found <= LARGEST else None

    def _at(self, number: int) -> Evaluated | None:
        """None if the rules refuse a number that the contract allows."""
        try:
            return self._fixed(self.size.name, number)
        except ShapeError:
            return None

    def need(self, number: int) -> int | None:
        """The weights and the peak's upper end, as `eval` gives them at this number."""
        if (found := self.at(number)) is None or (peak := found.memory.most(_upper_end)) is None:
            return None
        return peak + found.memory.weights

    def least_need(self, lo: int, hi: int) -> int | None:
        """What the formulas need at least at each number from `lo` to `hi`. It is exact for one."""
        within = self.within(lo, hi)
        peak = self.open.memory.most(lambda size: int(max(interval(within(size))[0], 0)))
        return None if peak is None else peak + self.open.memory.weights

    def within(self, lo: int, hi: int) -> Rewriter:
        name = self.size.name
        return Rewriter({name: lo if lo == hi else symbol(name, lo, hi)})


def _upper_end(size: Dim) -> int | None:
    most = interval(size)[1]
    return most if isinstance(most, int) else None
