"""Source code that checks a model's inputs and computes its shapes, with no symshape at hand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from infer_rules import ModelError
from symshape.analysis.setup import Shapes, analyse


def codegen(
    model: Any,
    lang: str = "python",
    *,
    all_values: bool = False,
    prefix: str = "model",
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
) -> str:
    """A file in `python` or `c` that gives the outputs' shapes, or all values', from the inputs'.

    `prefix` starts every name in the C file. The other choices are those of `infer`.
    """
    from symshape.generation.c_source import c_source
    from symshape.generation.plan import Plan
    from symshape.generation.python_source import python_source

    if lang not in ("python", "c"):
        raise ModelError(f"the language is python or c, not {lang!r}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise ModelError(f"the prefix must be a C name, not {prefix!r}")
    analysis = analyse(model, shapes=shapes, assume=assume, freeze_defaults=freeze_defaults)
    plan = Plan(analysis, all_values)
    return c_source(plan, prefix) if lang == "c" else python_source(plan)


def upper_bounds(
    model: Any, *, shapes: Shapes | None = None, assume: str | Iterable[Any] = ()
) -> dict[str, int]:
    """The greatest value of each input size that has one, as TVM's `tir_var_upper_bound` takes it.

    The keys are the names in the file. Assumptions bound nothing here: only the contract does.
    """
    from constraints import ConstraintStore
    from symshape.generation.limits import greatest_value

    analysis = analyse(model, shapes=shapes, assume=assume)
    refinement, program = analysis.refinement(), analysis.program
    facts = refinement.of_kind("requirement", "identity", "declaration")
    store = ConstraintStore([fact.condition for fact in facts], rank=refinement.rank)
    answers = [analysis.get_shape_or_data(value) for value in program.inputs.values()]
    sizes = {str(d): d for x in answers for d in getattr(x, "shape", None) or () if _is_symbol(d)}
    found = {name: greatest_value(store, size) for name, size in sizes.items()}
    labels = program.symbols.labels
    return {labels.get(name, name): most for name, most in found.items() if most is not None}


def _is_symbol(size: Any) -> bool:
    return not isinstance(size, int) and size.atom is not None and not size.depth
