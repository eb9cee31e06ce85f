"""The `onnx` package's message classes, without the rest of the package.

Importing all of it brings NumPy and ml_dtypes, which takes longer than inferring most models.
"""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

_MESSAGES = "onnx.onnx_ml_pb2"

_package = None if "onnx" in sys.modules else find_spec("onnx")
_spec = _package and PathFinder.find_spec(_MESSAGES, _package.submodule_search_locations)
if _spec and _spec.loader:
    _spec.loader.exec_module(sys.modules.setdefault(_MESSAGES, module_from_spec(_spec)))

from onnx.onnx_ml_pb2 import (  # noqa: E402
    AttributeProto,
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    SparseTensorProto,
    TensorProto,
    TypeProto,
    ValueInfoProto,
)

if _spec and "onnx" not in sys.modules:
    # A later `import onnx` must run as usual. Protobuf gives it these very classes again.
    del sys.modules[_MESSAGES]

__all__ = [
    "AttributeProto",
    "FunctionProto",
    "GraphProto",
    "ModelProto",
    "NodeProto",
    "SparseTensorProto",
    "TensorProto",
    "TypeProto",
    "ValueInfoProto",
]
