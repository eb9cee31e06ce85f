"""Symbolic shape inference for ONNX, Paddle and torch.export programs.

The names in `__all__` are public. Each is imported on first use, so a program pays only for what
it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from constraints import (
        Condition,
        ConstraintStore,
        ContradictionError,
        Dim,
        DimExpr,
        FormulaError,
        UndecidedError,
        all_of,
        any_of,
        broadcast,
        ceildiv,
        decompose,
        divisible,
        eq,
        evaluate,
        fold,
        from_sympy,
        maximum,
        minimum,
        ne,
        negate,
        parse_condition,
        parse_dim,
        select,
        substitute,
        symbol,
        symbol_names,
        to_sympy,
    )
    from infer_rules import (
        Context,
        Dialect,
        DType,
        Maybe,
        ModelError,
        Null,
        OpInfo,
        ShapeError,
        ShapeOrData,
        SymshapeError,
        Tensor,
        TensorArray,
        TensorList,
        Trait,
        Unknown,
        aten,
        axis_of,
        broadcast_shapes,
        onnx,
        paddle,
    )
    from infer_rules.reuse import (
        conv_shape,
        define_branch,
        define_loop,
        matmul_shape,
        reduce_shape,
        reshape_shape,
        slice_shape,
    )
    from symshape.analysis.analysis import ShapeConstraintIRAnalysis
    from symshape.comparison.diff import diff
    from symshape.evaluation.request import evaluate_model
    from symshape.explanation import Explanation, explain
    from symshape.formats.base import Format
    from symshape.formats.loading import load
    from symshape.formats.registry import format_of, register_format
    from symshape.formats.size_ops import SizeOps
    from symshape.generation import codegen, upper_bounds
    from symshape.ir.builder import Builder
    from symshape.ir.graph import Block, Op, Region, Value
    from symshape.ir.program import Program
    from symshape.profiles.contract import contract
    from symshape.reporting.report import Report, infer
    from symshape.writing.annotation import annotate
    from symshape.writing.simplification import simplify

__version__ = "0.1.0"

__all__ = [
    "Block",
    "Builder",
    "Condition",
    "ConstraintStore",
    "Context",
    "ContradictionError",
    "DType",
    "Dialect",
    "Dim",
    "DimExpr",
    "Explanation",
    "Format",
    "FormulaError",
    "Maybe",
    "ModelError",
    "Null",
    "Op",
    "OpInfo",
    "Program",
    "Region",
    "Report",
    "ShapeConstraintIRAnalysis",
    "ShapeError",
    "ShapeOrData",
    "SizeOps",
    "SymshapeError",
    "Tensor",
    "TensorArray",
    "TensorList",
    "Trait",
    "UndecidedError",
    "Unknown",
    "Value",
    "all_of",
    "annotate",
    "any_of",
    "aten",
    "axis_of",
    "broadcast",
    "broadcast_shapes",
    "ceildiv",
    "codegen",
    "contract",
    "conv_shape",
    "decompose",
    "define_branch",
    "define_loop",
    "diff",
    "divisible",
    "eq",
    "evaluate",
    "evaluate_model",
    "explain",
    "fold",
    "format_of",
    "from_sympy",
    "infer",
    "load",
    "matmul_shape",
    "maximum",
    "minimum",
    "ne",
    "negate",
    "onnx",
    "paddle",
    "parse_condition",
    "parse_dim",
    "reduce_shape",
    "register_format",
    "reshape_shape",
    "select",
    "simplify",
    "slice_shape",
    "substitute",
    "symbol",
    "symbol_names",
    "to_sympy",
    "upper_bounds",
]

_OTHER_HOMES = ["constraints", "infer_rules", "infer_rules.reuse"]  # of the names not in _HOMES
_HOMES = {
    "Block": "ir.graph",
    "Builder": "ir.builder",
    "Explanation": "explanation",
    "Format": "formats.base",
    "Op": "ir.graph",
    "Program": "ir.program",
    "Region": "ir.graph",
    "Report": "reporting.report",
    "ShapeConstraintIRAnalysis": "analysis.analysis",
    "SizeOps": "formats.size_ops",
    "Value": "ir.graph",
    "annotate": "writing.annotation",
    "codegen": "generation",
    "contract": "profiles.contract",
    "diff": "comparison.diff",
    "evaluate_model": "evaluation.request",
    "explain": "explanation",
    "format_of": "formats.registry",
    "infer": "reporting.report",
    "load": "formats.loading",
    "register_format": "formats.registry",
    "simplify": "writing.simplification",
    "upper_bounds": "generation",
}

if not TYPE_CHECKING:  # or a type checker would take any name for a member

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'symshape' has no attribute {name!r}")
        homes = [f"symshape.{_HOMES[name]}"] if name in _HOMES else _OTHER_HOMES
        home = next(module for module in map(import_module, homes) if hasattr(module, name))
        globals()[name] = getattr(home, name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
