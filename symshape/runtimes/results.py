"""What a runtime says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

MAX_ITEMS = 4096  # the elements of a larger tensor stay in the child process

_NOT_IN_NUMPY = ("bfloat", "float8", "float6e", "float6_", "float4", "int4", "int2")
_MAX_MESSAGE = 240
_BOILERPLATE = re.compile(r"(?s)^.*Status Message:|\(at [^)]*\)|/\S+\.(?:cc|h):\d+")


class RuntimeTensor(NamedTuple):
    """A tensor that a runtime made."""

    shape: tuple[int, ...]
    dtype: str
    items: list[Any] | None = None

    def __repr__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


# A tensor, a list or sequence of them, or None for a result that is not made or cannot be read.
Observed: TypeAlias = RuntimeTensor | list["Observed"] | None


class Answer(NamedTuple):
    oracle: str
    results: Sequence[Observed]
    lax: bool = False  # a stand-in ran the op, and may accept what the real kernel refuses


class Refusal(NamedTuple):
    message: str
    crashed: bool = False
    unsupported: bool = False  # no runtime has the op at this version, whatever its operands

    @property
    def brief(self) -> str:
        """The message on one line."""
        return " ".join(_BOILERPLATE.sub("", self.message).split())[:_MAX_MESSAGE]


class RefusalError(RuntimeError):
    """How an oracle that is a function passes on a runtime's refusal, so a crash stays a crash."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal


def is_in_numpy(type_name: str) -> bool:
    """Whether NumPy itself has the element type, by our name for it or by onnxruntime's."""
    return not any(word in type_name for word in _NOT_IN_NUMPY)


def observed(value: object) -> Observed:
    """A NumPy value or a list of them, in the form that is compared with formulas."""
    if value is None:
        return None
    if isinstance(value, list | tuple):
        return [observed(item) for item in value]
    array = np.asarray(value)
    dtype = "object" if array.dtype.kind in "US" else array.dtype.name
    return RuntimeTensor(
        array.shape, dtype, array.ravel().tolist() if array.size <= MAX_ITEMS else None
    )
