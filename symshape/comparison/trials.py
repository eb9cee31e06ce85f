"""What a model does on one concrete input. Rules are exact on numbers, and need no assumption."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import NamedTuple

from constraints import ConstraintStore, substitute
from infer_rules import ShapeError, ShapeOrData, Tensor, Unknown
from infer_rules.core.contents import is_small
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact
from symshape.comparison.common_sizes import View
from symshape.comparison.side import is_certain, is_remote, opaque_ops
from symshape.contracts.indices import Indices
from symshape.ir.symbols import InputSymbols

_MAX_ITEMS = 2**27  # in all the inputs of an example


class Run(NamedTuple):
    """If the model neither refuses the input nor is in doubt, it takes it."""

    outputs: Mapping[str, ShapeOrData]
    refusal: str = ""
    doubt: str = ""


def inputs_at(view: View, sizes: Mapping[str, int], fill: int) -> dict[str, ShapeOrData]:
    """The inputs at these sizes. Integers and flags that have no symbol are all `fill`."""
    found = {}
    for name, fed in view.fed.items():
        x = fed.mapped(lambda size: substitute(size, sizes))
        if isinstance(x, Tensor) and x.data is None and is_discrete(x):
            count = prod(x.shape)
            if is_small(x.shape) and isinstance(count, int):
                x = Tensor(x.shape, x.dtype, [fill] * count)
            elif x.dtype.is_integer:
                x = Tensor(x.shape, x.dtype, None, (fill, fill))
        found[name] = x
    return found


def is_discrete(x: Tensor) -> bool:
    return x.dtype.is_integer or x.dtype == "bool"


def run(view: View, sizes: Mapping[str, int], fill: int) -> Run:
    broken = [line for line in view.declared if substitute(line.condition, sizes) is False]
    if checked := next((line for line in broken if line.is_checked), None):
        return Run({}, f"it declares that {checked.text}")
    inputs = inputs_at(view, sizes, fill)
    analysis = view.analysis(inputs, InputSymbols())
    try:
        refinement = analysis.refinement()
    except ShapeError as error:
        cause = str(error).split("\n  its operands")[0]
        if error.assumed:
            return Run(dict.fromkeys(analysis.program.outputs, Unknown(cause)), doubt=cause)
        return Run({}, cause)
    outputs = {name: refinement.answer(x) for name, x in analysis.program.outputs.items()}
    if broken:
        return Run(outputs, doubt=f"the model declares that {broken[0].text}")
    if sum(x.numel for x in inputs.values() if isinstance(x, Tensor)) > _MAX_ITEMS:
        return Run(outputs, doubt="the input that shows it may be too large to run")
    return Run(outputs, doubt=_doubt(analysis))


def _doubt(analysis: ShapeConstraintIRAnalysis) -> str:
    """Why a run might fail although no rule says so."""
    refinement = analysis.refinement()
    for _, cause in opaque_ops(refinement, analysis.program.walk()):
        return cause
    facts: list[Fact] = refinement.facts
    certain = ConstraintStore([fact.condition for fact in facts if is_certain(fact)])
    for fact in facts:
        if not (is_certain(fact) or is_remote(fact) or certain.decide(fact.condition)):
            return f"it depends on contents: {fact}"
    for lookup in Indices(analysis).blind_lookups():
        if not lookup.is_fixed:
            return f"the indices of {lookup.op} are not known"
    return ""
