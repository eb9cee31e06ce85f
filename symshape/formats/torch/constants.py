"""The contents of the small tensors that an archive stores."""

from __future__ import annotations

import struct
from math import isnan

from infer_rules import DType, ModelError, Tensor
from infer_rules.core.contents import indices
from symshape.formats.torch.archive import Archive
from symshape.formats.torch.schema import ELEMENT_TYPES, StoredType

MAX_INTEGERS = 4096  # a table of positions has hundreds
MAX_FLOATS = 16
MAX_SPAN_BYTES = 1 << 20  # how far into its entry a small view of a large tensor may reach

_CODES = {
    DType.BOOL: "?",
    DType.UINT8: "B",
    DType.INT8: "b",
    DType.INT16: "h",
    DType.INT32: "i",
    DType.INT64: "q",
    DType.FLOAT32: "f",
    DType.FLOAT64: "d",
}


def is_worth_reading(x: Tensor, *, is_parameter: bool) -> bool:
    """No size comes from a float that was learnt."""
    most = MAX_INTEGERS if not x.dtype.is_float else 0 if is_parameter else MAX_FLOATS
    return x.dtype in _CODES and isinstance(count := x.numel, int) and 0 < count <= most


def with_contents(archive: Archive, entry: str, stored: StoredType, x: Tensor) -> Tensor:
    shape = [size.as_int or 0 for size in stored.sizes]
    if tuple(shape) != x.shape or ELEMENT_TYPES.get(stored.dtype) is not x.dtype:
        raise ModelError(f"the archive is damaged: {entry} is not of the type {x}")
    start, strides = stored.storage_offset.as_int or 0, [s.as_int or 0 for s in stored.strides]
    places = [start + sum(map(int.__mul__, index, strides)) for index in indices(shape)]
    layout = struct.Struct(f"<{_CODES[x.dtype]}")
    if (span := (max(places) + 1) * layout.size) > MAX_SPAN_BYTES:
        return x
    if len(content := archive.read(entry, span)) < span:  # as for a model on the meta device
        return x
    items = [layout.unpack_from(content, place * layout.size)[0] for place in places]
    if x.dtype.is_float:
        return Tensor(shape, x.dtype, [None if isnan(item) else item for item in items])
    return Tensor(shape, x.dtype, map(int, items))
