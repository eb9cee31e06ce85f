"""Shape rules: pure functions from an op's attributes and operands to its results.

`core/` holds the machinery. Every other folder is a family of rules, loaded on first use.
"""

from infer_rules.core.computed_floats import Computed, Ratio
from infer_rules.core.context import Context, axes_of, axis_of, known
from infer_rules.core.dialect import Dialect
from infer_rules.core.dtypes import DType
from infer_rules.core.errors import ModelError, ShapeError, SymshapeError
from infer_rules.core.shapes import broadcast_shapes, reduced, replaced, same_shape
from infer_rules.core.signature import OpInfo
from infer_rules.core.traits import Trait
from infer_rules.core.values import (
    Item,
    Maybe,
    Null,
    Number,
    Shape,
    ShapeOrData,
    Tensor,
    TensorArray,
    TensorList,
    Unknown,
)
from infer_rules.dialects import aten, onnx, paddle

__all__ = [
    "Computed",
    "Context",
    "DType",
    "Dialect",
    "Item",
    "Maybe",
    "ModelError",
    "Null",
    "Number",
    "OpInfo",
    "Ratio",
    "Shape",
    "ShapeError",
    "ShapeOrData",
    "SymshapeError",
    "Tensor",
    "TensorArray",
    "TensorList",
    "Trait",
    "Unknown",
    "aten",
    "axes_of",
    "axis_of",
    "broadcast_shapes",
    "known",
    "onnx",
    "paddle",
    "reduced",
    "replaced",
    "same_shape",
]
