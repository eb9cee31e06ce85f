"""How the classical models see their input, and what they call their classes."""

from constraints import Dim
from infer_rules import DType, Tensor

ML = "ai.onnx.ml"


def rows_and_features(x: Tensor) -> tuple[Dim, Dim]:
    """A vector is one row."""
    return (1, x.shape[0]) if len(x.ranked(1, 2)) == 1 else (x.shape[0], x.shape[1])


def classified(rows: Dim, scores: int, *, named: bool) -> tuple[Tensor, Tensor]:
    """Each row's label and its scores."""
    labels = Tensor((rows,), DType.STRING if named else DType.INT64)
    return labels, Tensor((rows, scores), DType.FLOAT32)
