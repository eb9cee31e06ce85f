"""Renaming and fixing the inputs' sizes by name, in every input that has them."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral

from constraints import Atom, Dim, eq, identifier, substitute
from infer_rules import ModelError, ShapeError, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.contracts.nearest import advice, broken, neighbours
from symshape.inputs.ties import input_symbols, note_replaced
from symshape.support.text import no_such

_MAX_ADVISED = 3  # sizes, since each takes two lines of the message


def symbol_named(analysis: ShapeConstraintIRAnalysis, label: str) -> Atom | None:
    """The inputs' symbol that has this name, or had it before it was renamed."""
    name = analysis.symbols.name_for(label)
    return input_symbols(analysis).get(str(analysis.renamed.get(name, name)))


def _existing(analysis: ShapeConstraintIRAnalysis, label: str) -> Atom:
    if (atom := symbol_named(analysis, label)) is None:
        raise ModelError(no_such("size", label, sorted(input_symbols(analysis))))
    return atom


def _elements(analysis: ShapeConstraintIRAnalysis) -> set[object]:
    inputs = map(analysis.get_shape_or_data, analysis.program.inputs.values())
    return {item for x in inputs if isinstance(x, Tensor) for item in x.data or ()}


def rename_sizes(analysis: ShapeConstraintIRAnalysis, names: Mapping[str, str]) -> None:
    """A name that another size has already makes the two one size."""
    wishes = {_existing(analysis, old): new for old, new in names.items()}
    changes = {atom: new for atom, new in wishes.items() if atom.name != new}
    sizes: dict[str, Dim] = {}
    for atom, new in changes.items():
        if not isinstance(new, str) or identifier(new) != new:
            raise ModelError(f"{atom.name} needs a new name such as seq_len, not {new!r}")
        if symbol_named(analysis, new) in changes:
            raise ModelError(f"{new} cannot be both an old name and a new one")
        if not _elements(analysis).isdisjoint([atom.expr, analysis.symbols.by_name.get(new)]):
            raise ModelError(f"{atom.name} cannot become {new}: only sizes can be renamed")
        known = new in analysis.symbols.by_name
        sizes[atom.name] = (
            analysis.symbol(new) if known else analysis.symbols.new(new, atom.lo, atom.hi)
        )
    _replace(analysis, sizes)


def numbers_by_symbol(
    analysis: ShapeConstraintIRAnalysis, sizes: Mapping[str, int]
) -> dict[str, int]:
    found: dict[str, int] = {}
    for label, number in sizes.items():
        atom = _existing(analysis, label)
        if not isinstance(number, Integral) or not atom.lo <= number <= atom.hi:
            raise ModelError(f"{label} cannot be {number!r}")
        if found.setdefault(atom.name, int(number)) != number:
            raise ModelError(f"{atom.name} is given two numbers")
    return found


def fix_sizes(analysis: ShapeConstraintIRAnalysis, sizes: Mapping[str, int]) -> None:
    numbers, elements = numbers_by_symbol(analysis, sizes), _elements(analysis)
    for name in [name for name in numbers if analysis.symbol(name) in elements]:
        # No shape can say what an input holds, so a written model must store it as a declaration.
        analysis.assume(eq(analysis.symbol(name), numbers.pop(name)))
    _replace(analysis, numbers)


def _replace(analysis: ShapeConstraintIRAnalysis, sizes: Mapping[str, Dim]) -> None:
    for name, value in analysis.program.inputs.items():
        old = analysis.get_shape_or_data(value)
        if (new := old.mapped(lambda size: substitute(size, sizes))) != old:
            if isinstance(new, Tensor) and new.data is None:
                new = analysis.symbols.with_contents(name, new)
            analysis.set_shape_or_data(value, new)
    earlier = {name: substitute(size, sizes) for name, size in analysis.renamed.items()}
    analysis.rename({**earlier, **sizes})
    note_replaced(analysis, sizes)


def refusal(analysis: ShapeConstraintIRAnalysis, sizes: Mapping[str, int]) -> ShapeError | None:
    """Which of the sizes break the contract of an analysis that leaves them open."""
    numbers, contract = numbers_by_symbol(analysis, sizes), Contract.of(analysis)
    blamed = {
        atom: fact
        for fact in reversed(broken([*contract.binding(), *contract.on_contents], numbers))
        for atom in fact.condition.symbols
        if atom.name in numbers
    }
    lines = []
    for atom in sorted(blamed, key=lambda atom: contract.rank(atom.name))[:_MAX_ADVISED]:
        nearest = advice(*neighbours(contract, numbers, atom))
        lines += [str(blamed[atom]), f"  {atom.name} is {numbers[atom.name]}; {nearest}"]
    heading = "the sizes break the contract"
    return ShapeError("\n  ".join([heading, *dict.fromkeys(lines)])) if lines else None
