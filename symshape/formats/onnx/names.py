"""From symshape's names for ops and element types back to ONNX's."""

from __future__ import annotations

from infer_rules.core.dtypes import NUMBERED_DTYPES

ONNX_NUMBERS: dict[str, int] = {dtype: number for number, dtype in NUMBERED_DTYPES.items()}


def domain_and_type(op_name: str) -> tuple[str, str]:
    domain, _, op_type = op_name.rpartition(".")
    return "" if domain == "onnx" else domain, op_type
