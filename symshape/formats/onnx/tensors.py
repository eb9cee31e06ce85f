"""ONNX constants: their shapes always, their contents only where sizes may come from them."""

from __future__ import annotations

import struct
from collections import Counter
from math import prod
from pathlib import Path
from typing import Any

from infer_rules import DType, Item, ModelError, Tensor
from infer_rules.core.call import MAX_RANK
from infer_rules.core.dtypes import NUMBERED_DTYPES
from infer_rules.core.tallies import Histogram
from symshape.formats.onnx.messages import SparseTensorProto, TensorProto
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.support.files import beside

MAX_INDEX_ITEMS = 1024
MAX_OTHER_ITEMS = 16
MAX_COUNTED_ITEMS = 2**22  # a constant is read this far, but only if an op counts its elements

# The code for `struct`, the field of the typed form, and how many items are worth reading.
_LAYOUTS = {
    DType.INT64: ("q", "int64_data", MAX_INDEX_ITEMS),
    DType.INT32: ("i", "int32_data", MAX_INDEX_ITEMS),
    DType.BOOL: ("B", "int32_data", MAX_INDEX_ITEMS),
    DType.INT8: ("b", "int32_data", MAX_OTHER_ITEMS),
    DType.INT16: ("h", "int32_data", MAX_OTHER_ITEMS),
    DType.UINT8: ("B", "int32_data", MAX_OTHER_ITEMS),
    DType.UINT16: ("H", "int32_data", MAX_OTHER_ITEMS),
    DType.UINT32: ("I", "uint64_data", MAX_OTHER_ITEMS),
    DType.UINT64: ("Q", "uint64_data", MAX_OTHER_ITEMS),
    DType.FLOAT16: ("e", "int32_data", MAX_OTHER_ITEMS),
    DType.BFLOAT16: ("H", "int32_data", MAX_OTHER_ITEMS),
    DType.FLOAT32: ("f", "float_data", MAX_OTHER_ITEMS),
    DType.FLOAT64: ("d", "double_data", MAX_OTHER_ITEMS),
}


def element_type(number: int, name: str) -> DType:
    if number not in NUMBERED_DTYPES:
        raise ModelError(f"{name or 'a constant'} has the unknown element type {number}")
    return NUMBERED_DTYPES[number]


class TensorReader:
    def __init__(self, model: Path | None) -> None:
        self._model = model
        self._weights: dict[tuple[int, ...], Tensor] = {}

    def dense(self, proto: TensorProto) -> Tensor:
        key = (proto.data_type, *proto.dims[:])
        if (weight := self._weights.get(key)) is not None:
            return weight
        dims, dtype = key[1:], element_type(key[0], proto.name)
        _check_dims(dims, proto.name)
        count = prod(dims)
        if dtype not in _LAYOUTS or count > _LAYOUTS[dtype][2]:
            return self._weights.setdefault(key, Tensor(dims, dtype))
        data = self._contents(proto, dtype, count) if count else ()
        return Tensor(dims, dtype, data, (min(data), max(data)) if data and count > 16 else None)

    def sparse(self, proto: SparseTensorProto) -> Tensor:
        dims, values = tuple(proto.dims), self.dense(proto.values)
        _check_dims(dims, proto.values.name)
        places = self.dense(proto.indices)
        if prod(dims) > MAX_OTHER_ITEMS or values.data is None or places.data is None:
            return Tensor(dims, values.dtype)
        flat: Any = places.data
        if places.rank == 2 and dims:
            rows = [flat[i : i + len(dims)] for i in range(0, len(flat), len(dims))]
            flat = [sum(i * prod(dims[a + 1 :]) for a, i in enumerate(row)) for row in rows]
        given = dict(zip(flat, values.data, strict=False))
        zero: Item = 0.0 if values.dtype.is_float else 0
        return Tensor(dims, values.dtype, [given.get(i, zero) for i in range(prod(dims))])

    def histogram(self, proto: TensorProto) -> Histogram | None:
        dtype, count = element_type(proto.data_type, proto.name), prod(proto.dims)
        if dtype not in _LAYOUTS or count > MAX_COUNTED_ITEMS:
            return None
        items = self._contents(proto, dtype, count, wanted=True)
        return None if items is None else Counter(items)

    def _contents(
        self, proto: TensorProto, dtype: DType, count: int, *, wanted: bool = False
    ) -> tuple[Any, ...] | None:
        code, field, _ = _LAYOUTS[dtype]
        layout = f"<{count}{code}"
        if proto.data_location:  # external
            wanted = wanted or not dtype.is_float or len(proto.dims) <= 1
            raw = self._external(proto, struct.calcsize(layout)) if wanted else None
            if raw is None:
                return None
        else:
            raw = proto.raw_data
        try:
            if not raw and dtype.is_float and dtype.bits == 16:
                raw = struct.pack(f"<{count}H", *proto.int32_data)
            items = struct.unpack(layout, raw) if raw else tuple(getattr(proto, field))
        except struct.error:
            return None
        if code == "H" and dtype.is_float:  # bfloat16
            return struct.unpack(f"<{count}f", struct.pack(f"<{count}I", *[i << 16 for i in items]))
        if code == "B" and dtype is DType.BOOL:
            items = tuple([int(item != 0) for item in items])
        return items if len(items) == count else None

    def _external(self, proto: TensorProto, length: int) -> bytes | None:
        """A few bytes of a file inside the model's folder, if it is there."""
        entries = {entry.key: entry.value for entry in proto.external_data}
        path = self._model and beside(self._model, entries.get("location", ""))
        if path is None:
            return None
        try:
            with path.open("rb") as file:
                file.seek(int(entries.get("offset", 0)))
                return file.read(length) or None
        except (OSError, ValueError, OverflowError):
            return None


def stored_histogram(program: Program, value: Value) -> Histogram | None:
    """How often each element stands in an initializer, or in the tensor of a Constant node."""
    stored, op = value.source, value.defining_op
    if op:
        if op.name != "onnx.Constant" or op.source is None:
            return None
        stored = next((a.t for a in op.source.attribute if a.name == "value"), None)
    if not isinstance(stored, TensorProto):
        return None
    reader = TensorReader(program.path)
    # An edit may have given the op another value.
    is_current = not op or reader.dense(stored) == op.attributes.get("value")
    return reader.histogram(stored) if is_current else None


def _check_dims(dims: tuple[int, ...], name: str) -> None:
    if len(dims) > MAX_RANK:
        raise ModelError(f"the constant {name} has rank {len(dims)}, and the limit is {MAX_RANK}")
    if dims and min(dims) < 0:
        raise ModelError(f"the constant {name} has the negative size {min(dims)}")
