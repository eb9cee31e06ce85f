"""An example as a call of `paddle._C_ops`, and the check of a signature against the PIR op."""

from __future__ import annotations

from typing import Any

from infer_rules.core.signature import Param, Role
from symshape.formats.paddle.runtime import PADDLE
from symshape.formats.paddle.runtime.layout import Layout
from symshape.runtimes.oracle import Example, OpOracle
from symshape.runtimes.results import Answer, Refusal


def _left_out(example: Example, param: Param) -> Any:
    if param.required and param.type != "Place":
        raise TypeError(f"{example.name} needs the argument {param.name}")
    if isinstance(param.default, tuple):
        return list(param.default)
    if param.role is not Role.OPERAND and param.type.endswith(("[]", "IntArray")):
        return []
    return str(param.default) if isinstance(param.default, str) else param.default


def _request(example: Example) -> tuple[str, list[tuple[str, str, Any]]]:
    given = example.arguments
    arguments = [
        (p.name, p.type, given[p.name] if p.name in given else _left_out(example, p))
        for p in example.rule.info.params
    ]
    return example.name.removeprefix("paddle."), arguments


def ask(example: Example) -> Answer | Refusal:
    reply: Answer | Refusal = PADDLE.call(".ops:run", *_request(example), example.result_count)
    return reply


def signature_faults(example: Example) -> list[str] | None:
    """How a signature differs from the op that a file holds. None if Paddle cannot build it."""
    real: Layout | Refusal = PADDLE.call(".ops:layout", *_request(example))
    if isinstance(real, Refusal):
        return None
    info = example.rule.info
    attributes = [p.name for p in info.having(Role.ATTRIBUTE)]
    faults = [f"the op has no attribute {n}" for n in attributes if n not in real.attributes]
    faults += [f"the attribute {n} is missing" for n in real.attributes if n not in info.index]
    faults += [
        f"the argument {name} does not reach the attribute of that name"
        for name, value in real.attributes.items()
        if value is not None and name in attributes and example.arguments.get(name, value) != value
    ]
    takers = [
        param.name
        for param in info.having(Role.OPERAND, Role.MUTABLE)
        if param.role is Role.OPERAND or param.name not in real.attributes
    ]
    names = [name for name, _ in real.operands]
    if len(takers) != len(names) or any(
        source not in (None, taker) or (name != taker and name in takers and taker in names)
        for taker, (name, source) in zip(takers, real.operands, strict=True)
    ):
        faults.append(f"the op's operands are {names}, not {takers}")
    if len(real.results) != len(info.results):
        faults.append(f"the op's results are {real.results}")
    return faults or _in_place_faults(example, takers)


def _in_place_faults(example: Example, operands: list[str]) -> list[str]:
    real: dict[int, int] | Refusal = PADDLE.call(".ops:writes", *_request(example))
    if isinstance(real, Refusal):  # there is no in-place variant, or none for these arguments
        return []
    info = example.rule.info
    writes = {operands[x]: info.results[out].name for out, x in real.items()}
    implied = {operands[0]: info.results[0].name} if len(info.results) == 1 else {}
    if writes == (info.inplace or implied):
        return []
    pairs = ", ".join(f"({x} -> {out})" for x, out in writes.items())
    return [f"it must end in `inplace: {pairs}`"]


ORACLE = OpOracle(ask, signature_faults=signature_faults)
