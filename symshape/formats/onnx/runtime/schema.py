"""The description of an op that the child process sends to the oracle."""

from __future__ import annotations

from typing import NamedTuple


class Schema(NamedTuple):
    """What a runtime says of an ONNX op at one version."""

    since: int
    attributes: dict[str, int]  # to an AttributeProto type
    inputs: list[tuple[str, list[str]]]  # the type variable and the types that it allows
    max_results: int
