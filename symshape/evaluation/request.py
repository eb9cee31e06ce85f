"""A model's shapes, memory and compute at given sizes, or at the largest size that fits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from infer_rules import ModelError, ShapeError
from symshape.contracts.contract import Contract
from symshape.contracts.nearest import broken
from symshape.evaluation.curves import curves_of
from symshape.evaluation.evaluated import Evaluated
from symshape.evaluation.fitting import budget_of, largest_fit
from symshape.evaluation.numbers import names_and_numbers, with_numbers
from symshape.evaluation.plot import picture_kind, write_plot
from symshape.evaluation.sections import fit_section, misfit_section
from symshape.evaluation.sweep import Sweep
from symshape.evaluation.violations import Numbers, judge
from symshape.formats.loading import load
from symshape.formats.saving import protect_weights
from symshape.inputs.named_sizes import numbers_by_symbol
from symshape.inputs.options import Shapes, analyse, disputed_labels
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json
from symshape.reporting.notebook import Displayed
from symshape.reporting.sections import violation_rows
from symshape.reporting.table import Section
from symshape.support.files import FileName, is_same_file
from symshape.support.memory import collector_paused


@collector_paused
def evaluate_model(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
    fit: int | str | None = None,
    plot: FileName | None = None,
) -> dict[str, Any]:
    """Every shape, the memory and the compute at these inputs, as JSON data. Nothing is run.

    `shapes` gives whole inputs, and `sizes` symbols by name. If they break the contract, the data
    has only `violations`. With one size left open, `fit` gives it the largest valid value within a
    budget such as `"2GiB"`, and `plot` draws the costs against it in an SVG or PNG file. The other
    choices are those of `infer`.
    """
    found = evaluation(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
        fit=fit,
        plot=plot,
    )
    data = found.data | {"definitions": dict(found.data["definitions"])}  # A table adds to them.
    return Displayed(data, partial(found.sections, everything=False))


class Evaluation(NamedTuple):
    data: Json
    evaluated: Evaluated | None = None  # None if the input breaks the contract
    fit: Section | None = None

    @property
    def fails(self) -> bool:
        return bool(self.data["violations"]) or None in self.data.get("fit", {}).values()

    def sections(self, *, everything: bool) -> list[Section]:
        if self.evaluated is None:
            return [("the input breaks the contract", violation_rows(self.data["violations"]))]
        own = [] if self.fails else self.evaluated.sections(self.data, everything)
        return [self.fit, *own] if self.fit else own


@collector_paused
def evaluation(
    model: Any,
    *,
    shapes: Shapes | None,
    sizes: Mapping[str, int] | None,
    untie: str | Iterable[str],
    fit: int | str | None = None,
    plot: FileName | None = None,
    **choices: Any,
) -> Evaluation:
    """The other choices are those of `analyse`."""
    budget = None if fit is None else budget_of(fit)
    if plot is not None:
        picture_kind(plot)
    program = load(model)
    if plot is not None and program.path and is_same_file(plot, program.path):
        raise ModelError(f"the plot would replace the model {plot}")
    if plot is not None and program.source is not None:
        protect_weights(program, plot)
    names, numbers = names_and_numbers(program, shapes or {})
    untie = [*([untie] if isinstance(untie, str) else untie), *disputed_labels(program, numbers)]
    analysis = analyse(
        program, shapes=names, untie=untie, **choices
    ).with_exact_formulas_if_needed()
    contract, given = Contract.of(analysis), numbers_by_symbol(analysis, sizes or {})
    found = _judged(contract, numbers, given)
    if isinstance(found, dict):
        return Evaluation(found)
    if budget is None and plot is None:
        return Evaluation(found.written(), found)

    def fixed(name: str, number: int) -> Evaluated | None:
        found = _judged(contract, numbers, given | {name: number})
        return None if isinstance(found, dict) else found

    sweep = Sweep(found, fixed, "a plot" if budget is None else "a fit")
    largest = None if budget is None else largest_fit(sweep, budget)
    if plot is not None:
        write_plot(plot, curves_of(sweep, largest), budget, largest)
    if budget is None:
        return Evaluation(found.written(), found)
    return _fitted(contract, sweep, budget, largest)


def _judged(contract: Contract, shapes: Numbers, sizes: Mapping[str, int]) -> Evaluated | Json:
    """The model at these numbers, or else the data that says how they break the contract."""
    entries = ContractEntries(contract.analysis.symbol_names())
    verdict = judge(contract, shapes, sizes, entries)
    refusal = {
        "format_version": FORMAT_VERSION,
        "violations": verdict.violations,
        "definitions": entries.printer.definitions,
    }
    # Where an assumption fails the contract says nothing, and the rules must judge the numbers.
    doubtful = broken([*contract.assumptions, *contract.refusals_assume], verdict.sizes)
    if verdict.misshapen or (verdict.violations and not doubtful):
        return refusal
    try:
        analysis = with_numbers(contract, verdict)
        if verdict.violations:
            entries.conditions(Contract.of(analysis))  # Its deeper search may find the clash.
        return Evaluated(analysis)
    except ShapeError:
        if verdict.violations:
            return refusal
        raise


def _fitted(contract: Contract, sweep: Sweep, budget: int, largest: int | None) -> Evaluation:
    """The evaluation at the size that fits, or else at the least valid size."""
    name, number = sweep.size.name, sweep.valid(0, 1) if largest is None else largest
    evaluated = (number is not None and sweep.at(number)) or sweep.open
    data = evaluated.written() | {"fit": {name: largest}}
    if largest is None:
        # A declaration takes the names that the sizes have before any number is put in.
        unlimited = Evaluated(contract.analysis).memory.unlimited
        return Evaluation(data, evaluated, misfit_section(data, name, number, budget, unlimited))
    following = sweep.valid(largest + 1, 1)
    beyond = None if following is None else (following, sweep.need(following))
    return Evaluation(data, evaluated, fit_section(name, largest, budget, beyond))
