"""The casts that autocast makes before an op, which the graph does not show.

Which ops it casts, and to which type, depends on the device and on PyTorch's version. So here, and
only here, the archive's element types are a source: an op computes in the type of its result.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from infer_rules import DType
from infer_rules.in_place import works_in_place
from symshape.formats.torch.schema import ELEMENT_TYPES, Graph, Name, decode_type
from symshape.formats.torch.scope import Scope, names_in
from symshape.ir.graph import Value

_CAST = (DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32)  # autocast leaves all others alone


def enables_autocast(name: str, options: Sequence[Any]) -> bool:
    """The options are the device, the type, whether it is enabled, and whether it caches."""
    return name == "higher_order.wrap_with_autocast" and options[2] is not False


def _stored_type(graph: Graph, item: Any) -> DType | None:
    saved = graph.tensor_values.get(item) if type(item) is Name else None
    return None if saved is None else ELEMENT_TYPES.get(decode_type(saved).dtype)


def cast_type(
    graph: Graph, name: str, attributes: Mapping[str, Any], outputs: Sequence[Any]
) -> DType | None:
    """The type for a node's float operands. None if they stay as they are."""
    if works_in_place(name.split(".")[1]) or DType in map(type, attributes.values()):
        return None
    types = {_stored_type(graph, item) for output in outputs for item in names_in(output)}
    floats = {DType.FLOAT32 if dtype is DType.COMPLEX64 else dtype for dtype in types} & {*_CAST}
    return floats.pop() if len(floats) == 1 else None


def operand_as(scope: Scope, graph: Graph, argument: Any, dtype: DType) -> Value:
    def cast(item: Any) -> Any:
        value, stored = scope.operand(item), _stored_type(graph, item)
        return scope.cast(value, dtype) if value and stored in _CAST and stored != dtype else value

    return scope.combined(tuple(map(cast, argument))) if type(argument) is list else cast(argument)
