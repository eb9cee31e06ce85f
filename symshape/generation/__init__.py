"""Source code that checks a model's inputs and computes its shapes, with no symshape at hand."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from constraints import ConstraintStore, is_symbol
from constraints.queries import greatest_values
from infer_rules import ModelError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.generation.c_source import c_source
from symshape.generation.plan import Plan
from symshape.generation.python_source import python_source
from symshape.inputs.options import Shapes, analyse
from symshape.support.memory import collector_paused

LANGUAGES = ("python", "c")


@collector_paused
def codegen(
    model: Any,
    lang: str = "python",
    *,
    all_values: bool = False,
    prefix: str = "model",
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> str:
    """A file in `python` or `c` that gives the outputs' shapes, or all values', from the inputs'.

    `prefix` starts every name that the C file exports. The other choices are those of `infer`.
    """
    analysis = analyse(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    )
    return source_of(analysis, lang, all_values=all_values, prefix=prefix)


def source_of(
    analysis: ShapeConstraintIRAnalysis, lang: str, *, all_values: bool, prefix: str
) -> str:
    if lang not in LANGUAGES:
        raise ModelError(f"the language is python or c, not {lang!r}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise ModelError(f"the prefix must be a C name, not {prefix!r}")
    plan = Plan(analysis, all_values)
    return c_source(plan, prefix) if lang == "c" else python_source(plan)


@collector_paused
def upper_bounds(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> dict[str, int]:
    """The greatest value of each input size that has one, as TVM's `tir_var_upper_bound` takes it.

    The keys are the names in the file. Assumptions bound nothing here: only the contract does.
    """
    analysis = analyse(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        untie=untie,
        trust_declared=trust_declared,
    )
    contract = Contract.of(analysis)
    store = ConstraintStore([fact.condition for fact in contract.stated], rank=contract.rank)
    found = greatest_values(store, filter(is_symbol, contract.axes()))
    bounds = {str(size): most for size, most in found.items() if most is not None}
    return {analysis.symbols.labels.get(name, name): most for name, most in bounds.items()}
