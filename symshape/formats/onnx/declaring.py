"""An inferred type as the `TypeProto` that declares it in a file."""

from __future__ import annotations

from collections.abc import Callable

from constraints import Dim
from infer_rules import ShapeOrData, Tensor, TensorArray, Unknown
from symshape.formats.onnx.messages import TypeProto
from symshape.formats.onnx.names import ONNX_NUMBERS


def type_of(answer: ShapeOrData, label: Callable[[Dim], str] | None = None) -> TypeProto | None:
    """`label` spells a size that is no number. Without it, such a size is left open."""
    if not isinstance(answer, Tensor | Unknown | TensorArray) or answer.dtype is None:
        return None
    found = TypeProto()
    if isinstance(answer, TensorArray):
        tensor = found.sequence_type.elem_type.tensor_type
        shape = _shared_shape(answer)
    else:
        tensor = found.tensor_type
        shape = None if answer.shape is None else list(answer.shape)
    tensor.elem_type = ONNX_NUMBERS[answer.dtype]
    if shape is not None:
        tensor.shape.SetInParent()
    for size in shape or ():
        dim = tensor.shape.dim.add()
        if isinstance(size, int):
            dim.dim_value = size
        elif size is not None and label:
            dim.dim_param = label(size)
    return found


def _shared_shape(array: TensorArray) -> list[Dim | None] | None:
    items = [array.element] if array.items is None else array.items
    shapes = [item.shape for item in items if isinstance(item, Tensor)]
    if len(shapes) < len(items) or len(set(map(len, shapes))) != 1:
        return None
    return [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes, strict=True)]
