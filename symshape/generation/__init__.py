"""Source code that checks a model's inputs and computes its shapes, with no symshape at hand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from constraints import ConstraintStore, is_symbol
from infer_rules import ModelError, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.inputs.options import Shapes, analyse
from symshape.support.memory import collector_paused

LANGUAGES = ("python", "c")


def codegen(
    model: Any,
    lang: str = "python",
    *,
    all_values: bool = False,
    prefix: str = "model",
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
) -> str:
    """A file in `python` or `c` that gives the outputs' shapes, or all values', from the inputs'.

    `prefix` starts every name that the C file exports. The other choices are those of `infer`.
    """
    with collector_paused():
        analysis = analyse(
            model, shapes=shapes, assume=assume, freeze_defaults=freeze_defaults, untie=untie
        )
        return source_of(analysis, lang, all_values=all_values, prefix=prefix)


def source_of(
    analysis: ShapeConstraintIRAnalysis, lang: str, *, all_values: bool, prefix: str
) -> str:
    from symshape.generation.c_source import c_source
    from symshape.generation.plan import Plan
    from symshape.generation.python_source import python_source

    if lang not in LANGUAGES:
        raise ModelError(f"the language is python or c, not {lang!r}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise ModelError(f"the prefix must be a C name, not {prefix!r}")
    plan = Plan(analysis, all_values)
    return c_source(plan, prefix) if lang == "c" else python_source(plan)


def upper_bounds(
    model: Any,
    *,
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    untie: str | Iterable[str] = (),
) -> dict[str, int]:
    """The greatest value of each input size that has one, as TVM's `tir_var_upper_bound` takes it.

    The keys are the names in the file. Assumptions bound nothing here: only the contract does.
    """
    from constraints.queries import greatest_values

    with collector_paused():
        analysis = analyse(model, shapes=shapes, assume=assume, untie=untie)
        refinement, program = analysis.refinement(), analysis.program
        facts = refinement.of_kind("requirement", "identity", "declaration")
        store = ConstraintStore([fact.condition for fact in facts], rank=refinement.rank)
        inputs = map(analysis.get_shape_or_data, program.inputs.values())
        sizes = dict.fromkeys(size for x in inputs if isinstance(x, Tensor) for size in x.shape)
        found = greatest_values(store, filter(is_symbol, sizes))
    bounds = {str(size): most for size, most in found.items() if most is not None}
    return {analysis.symbols.labels.get(name, name): most for name, most in bounds.items()}
