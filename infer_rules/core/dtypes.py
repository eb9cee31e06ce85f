"""Element types."""

from __future__ import annotations

from enum import StrEnum
from functools import cached_property


class DType(StrEnum):
    """An element type. Its value is NumPy's name for it."""

    BOOL = "bool"
    INT2 = "int2"
    INT4 = "int4"
    INT8 = "int8"
    INT16 = "int16"
    INT32 = "int32"
    INT64 = "int64"
    UINT2 = "uint2"
    UINT4 = "uint4"
    UINT8 = "uint8"
    UINT16 = "uint16"
    UINT32 = "uint32"
    UINT64 = "uint64"
    FLOAT16 = "float16"
    BFLOAT16 = "bfloat16"
    FLOAT32 = "float32"
    FLOAT64 = "float64"
    FLOAT4_E2M1FN = "float4_e2m1fn"
    FLOAT6_E2M3FN = "float6_e2m3fn"
    FLOAT6_E3M2FN = "float6_e3m2fn"
    FLOAT8_E4M3FN = "float8_e4m3fn"
    FLOAT8_E4M3FNUZ = "float8_e4m3fnuz"
    FLOAT8_E5M2 = "float8_e5m2"
    FLOAT8_E5M2FNUZ = "float8_e5m2fnuz"
    FLOAT8_E8M0FNU = "float8_e8m0fnu"
    COMPLEX64 = "complex64"
    COMPLEX128 = "complex128"
    STRING = "object"

    __hash__ = str.__hash__  # Enum's own hash runs in Python, and every tensor hashes its type

    @cached_property
    def is_integer(self) -> bool:
        return "int" in self

    @cached_property
    def is_float(self) -> bool:
        return "float" in self

    @cached_property
    def is_complex(self) -> bool:
        return "complex" in self

    @cached_property
    def bits(self) -> int:
        """The width of one element. A string counts as a pointer."""
        digits = "".join(filter(str.isdigit, self.partition("_")[0]))
        return int(digits) if digits else 8 if self is DType.BOOL else 64

    @cached_property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer type, or of bool."""
        if self is DType.BOOL:
            return 0, 1
        if self.startswith("u"):
            return 0, (1 << self.bits) - 1
        return -(1 << self.bits - 1), (1 << self.bits - 1) - 1


# The numbers of the types, unless a dialect has its own. They are ONNX's, and start at 1.
_ORDER = """
    float32 uint8 int8 uint16 int16 int32 int64 object bool float16 float64 uint32 uint64 complex64
    complex128 bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz uint4 int4
    float4_e2m1fn float8_e8m0fnu uint2 int2 float6_e2m3fn float6_e3m2fn
"""
NUMBERED_DTYPES = {number: DType(name) for number, name in enumerate(_ORDER.split(), 1)}
