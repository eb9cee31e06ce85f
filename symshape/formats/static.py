"""Whether a model is to be written with numbers alone."""

from __future__ import annotations

from infer_rules import Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis


def is_made_static(analysis: ShapeConstraintIRAnalysis) -> bool:
    """Whether the user has fixed every size that the file leaves open."""
    inputs = map(analysis.get_shape_or_data, analysis.program.inputs.values())
    return bool(analysis.renamed or analysis.replaced) and all(
        isinstance(x, Tensor) and not x.like().formulas() for x in inputs
    )
