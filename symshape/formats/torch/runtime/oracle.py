"""An example as a call of an op in `torch.ops`."""

from __future__ import annotations

from symshape.formats.torch.runtime import TORCH
from symshape.formats.torch.runtime.parameters import faults
from symshape.runtimes.oracle import Example, OpOracle
from symshape.runtimes.results import Answer, Refusal


def ask(example: Example) -> Answer | Refusal:
    arguments = {param.name: value for param, value in example.given()}
    types = [param.name for param, _ in example.given() if param.type == "DataType"]
    reply: Answer | Refusal = TORCH.call(".ops:run", example.name, arguments, types)
    return reply


def signature_faults(example: Example) -> list[str] | None:
    if example.name.startswith("python."):
        return []
    real = TORCH.call(".ops:layout", example.name)
    return [real.brief] if isinstance(real, Refusal) else faults(example.rule.info, *real)


ORACLE = OpOracle(ask, signature_faults=signature_faults)
