"""Giving the axes that share a label sizes of their own.

An export may label both `x[n]` and `y[n]` although the model needs `y` twice as long as `x`. No
runtime checks labels, so such a model runs, and its axes must be untied to describe it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from constraints import Atom, Dim, substitute
from infer_rules import ModelError, ShapeError, SymshapeError, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.ir.symbols import is_placeholder
from symshape.support.text import no_such

_MAX_TRIES = 8  # each is one more inference of the whole model


def untie_labels(analysis: ShapeConstraintIRAnalysis, labels: Iterable[str]) -> None:
    """Give each axis that has one of these labels a symbol of its own, named `<input>_<axis>`."""
    symbols = analysis.symbols
    names = {symbols.name_for(label): label for label in labels}
    if not names:
        return
    for name, label in names.items():
        if name not in symbols.by_name and not is_placeholder(label):
            raise ModelError(no_such("label", label, symbols.by_name))
    # A size that has no label, or only one axis, is untied already.
    counts = {**Counter(atom.name for atom in _occurrences(analysis)), **symbols.axis_counts}
    tied = [name for name in names if name in symbols.by_name and counts.get(name) != 1]
    for input_name, value in analysis.program.inputs.items() if tied else ():
        new = old = analysis.get_shape_or_data(value)
        if isinstance(old, Tensor):
            shape = [
                symbols.new(f"{input_name}_{axis}") if str(size) in tied else size
                for axis, size in enumerate(old.shape)
            ]
            new = Tensor(shape, old.dtype, old.data, old.extremes)
        else:  # the items of a sequence, or the content of an optional
            found = dict.fromkeys(str(size) for size in old.formulas() if str(size) in tied)
            own: dict[str, Dim] = {name: symbols.new(f"{input_name}_{name}") for name in found}
            new = old.mapped(partial(_substituted, own))
        if new != old:
            analysis.set_shape_or_data(value, new)
    note_replaced(analysis, tied)


def _substituted(sizes: dict[str, Dim], size: Dim) -> Dim:
    return substitute(size, sizes)


def note_replaced(analysis: ShapeConstraintIRAnalysis, names: Collection[str]) -> None:
    """Record that the user has replaced these symbols, and drop what the file says of them."""
    if not names:
        return
    symbols = analysis.symbols
    analysis.replaced |= dict.fromkeys(name for name in names if name in symbols.axis_counts)
    for name, claim in list(symbols.claimed.items()):
        if not isinstance(claim, int) and any(atom.name in names for atom in claim.symbols):
            del symbols.claimed[name], symbols.labels[name]
    used = input_symbols(analysis)
    for name in names:
        if name not in used and name not in analysis.renamed:
            analysis.forget(name)


def _occurrences(analysis: ShapeConstraintIRAnalysis) -> list[Atom]:
    inputs = map(analysis.get_shape_or_data, analysis.program.inputs.values())
    return [atom for x in inputs for f in x.formulas() for atom in f.symbols]


def input_symbols(analysis: ShapeConstraintIRAnalysis) -> dict[str, Atom]:
    return {atom.name: atom for atom in _occurrences(analysis)}


def without_false_ties(
    untied: Callable[[Sequence[str]], ShapeConstraintIRAnalysis],
) -> ShapeConstraintIRAnalysis:
    """Analyse a model, and untie a label with a warning if the ops need its axes to differ.

    `untied` makes the analysis with some labels untied. A false tie shows as a contradiction, or
    as a size that can only be one number: `b == 2*a` leaves only 0 if both are labelled `n`.
    """
    analysis = untied(())
    shared = [name for name in analysis.symbols.shared() if name not in analysis.replaced]
    if not shared:
        return analysis
    try:
        simplify = analysis.store.simplify
        suspects = [name for name in shared if isinstance(simplify(analysis.symbol(name)), int)]
    except ShapeError:
        suspects = shared
    except ModelError:
        return analysis  # The query that needs the faulty op will report it.
    for names in [[name] for name in suspects[:_MAX_TRIES]] + [suspects] * (len(suspects) > 1):
        with suppress(SymshapeError):
            if _axes_differ(other := untied(names), analysis, names):
                other.warnings += [
                    f"the ops need the axes labelled {name} to differ, so each has its own size"
                    for name in names
                ]
                return other
    return analysis


def _axes_differ(
    untied: ShapeConstraintIRAnalysis, tied: ShapeConstraintIRAnalysis, names: Sequence[str]
) -> bool:
    """Whether the ops relate the untied axes other than by making them equal."""
    untied.refinement()
    try:
        tied.refinement()
    except ShapeError:
        return True
    own = input_symbols(untied).keys() - input_symbols(tied)
    sizes = [untied.store.simplify(untied.symbol(name)) for name in own]
    return len(set(sizes)) > len(names) and not any(isinstance(size, int) for size in sizes)
