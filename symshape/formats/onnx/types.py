"""The types that an ONNX file declares."""

from __future__ import annotations

from infer_rules import ModelError, ShapeOrData, Tensor, TensorArray, Unknown
from infer_rules.core.call import MAX_RANK
from infer_rules.core.dtypes import NUMBERED_DTYPES
from infer_rules.core.values import ANY_SIZE, Maybe, UnknownKind, element_with
from symshape.formats.onnx.messages import TypeProto
from symshape.formats.onnx.tensors import element_type
from symshape.ir.program import Claim
from symshape.ir.symbols import InputSymbols


def labels(tensor: TypeProto.Tensor) -> list[int | str | None] | None:
    """The declared sizes, or None if the rank is not declared."""
    if not tensor.HasField("shape"):
        return None
    dims = tensor.shape.dim
    if len(dims) > MAX_RANK:
        raise ModelError(f"a declared shape has rank {len(dims)}, and the limit is {MAX_RANK}")
    return [d.dim_value if d.HasField("dim_value") else str(d.dim_param) or None for d in dims]


def innermost_tensor(declared: TypeProto) -> TypeProto.Tensor:
    """The tensor type inside any sequences and optionals."""
    while (field := declared.WhichOneof("value")) in ("sequence_type", "optional_type"):
        declared = getattr(declared, field).elem_type
    return declared.tensor_type


def claim_of(declared: TypeProto) -> Claim | None:
    if not declared.HasField("tensor_type"):
        return None
    sizes = labels(declared.tensor_type)
    dtype = NUMBERED_DTYPES.get(declared.tensor_type.elem_type)
    return Claim(None if sizes is None else tuple(sizes), dtype)


def fixed_type(declared: TypeProto) -> Tensor | None:
    """The type of a subgraph's input, if it leaves nothing open."""
    claim = claim_of(declared)
    if claim is None or claim.sizes is None or claim.dtype is None:
        return None
    sizes = [size for size in claim.sizes if isinstance(size, int)]
    return Tensor(sizes, claim.dtype) if len(sizes) == len(claim.sizes) else None


def input_of(name: str, declared: TypeProto, symbols: InputSymbols) -> ShapeOrData:
    if not declared.HasField("optional_type"):
        return _content(name, declared, symbols)
    content = _content(name, declared.optional_type.elem_type, symbols)
    return Maybe(symbols.new(f"{name}_present", 0, 1), content)


def _content(name: str, declared: TypeProto, symbols: InputSymbols) -> ShapeOrData:
    kind = declared.WhichOneof("value")
    if kind == "tensor_type":
        return _tensor(name, declared.tensor_type, symbols)
    if kind == "sequence_type" and declared.sequence_type.elem_type.HasField("tensor_type"):
        return _sequence(name, declared.sequence_type.elem_type.tensor_type, symbols)
    values = NUMBERED_DTYPES.get(declared.map_type.value_type.tensor_type.elem_type)
    return Unknown(f"input {name} is no tensor", values, UnknownKind.UNDECLARED)


def _sequence(name: str, tensor: TypeProto.Tensor, symbols: InputSymbols) -> TensorArray:
    """A named size is the same in all the items. One without a name may differ between them."""
    dtype, sizes = element_type(tensor.elem_type, name), labels(tensor)
    element: ShapeOrData = Unknown(
        f"the items of input {name} declare no shape", dtype, UnknownKind.UNDECLARED
    )
    if sizes is not None:
        shared = [
            ANY_SIZE if symbols.is_unnamed(size) else symbols.file_size(size, f"{name}_{axis}")
            for axis, size in enumerate(sizes)
        ]
        element = element_with(shared, dtype)
    return TensorArray(dtype, None, symbols.new(f"{name}_length"), element)


def _tensor(name: str, tensor: TypeProto.Tensor, symbols: InputSymbols) -> ShapeOrData:
    dtype, sizes = element_type(tensor.elem_type, name), labels(tensor)
    if sizes is None:
        return Unknown(
            f"input {name} declares no shape; give one with --shape", dtype, UnknownKind.UNDECLARED
        )
    shape = [symbols.file_size(size, f"{name}_{axis}") for axis, size in enumerate(sizes)]
    return symbols.with_contents(name, Tensor(shape, dtype))
