"""Putting examples and failures into words."""

from __future__ import annotations

from typing import Any

import numpy as np

from symshape.runtimes.oracle import Example
from symshape.runtimes.results import Answer, Refusal
from symshape.testing.oracles import Oracle
from symshape.testing.symbolic_inputs import Hidden, Hiding

_MAX_SHOWN_ITEMS = 8


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if not isinstance(value, np.ndarray):
        return repr(value)
    telling = value.dtype.kind in "iu" and 0 < value.size <= _MAX_SHOWN_ITEMS
    return f"{value.dtype}{list(value.shape)}" + (f" {value.tolist()}" if telling else "")


def described(example: Example) -> str:
    arguments = ", ".join(f"{name}={_shown(value)}" for name, value in example.arguments.items())
    return f"{example.label}({arguments})"


def _source(value: Any) -> str:
    """An expression that makes the value."""
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if not isinstance(value, np.ndarray):
        return _number_source(value)
    if not value.size:
        return f'np.empty({value.shape}, "{value.dtype}")'
    if value.dtype.kind != "O" and (value == value.flat[0]).all():
        return f'np.full({value.shape}, {_source(value.ravel().tolist()[0])}, "{value.dtype}")'
    return f'np.array({_source(value.tolist())}, "{value.dtype}")'


def _number_source(value: Any) -> str:
    has_no_literal = isinstance(value, float) and not np.isfinite(value)
    return f'float("{value}")' if has_no_literal else repr(value)


def _snippet(example: Example, oracle: Oracle, hide: Hiding) -> str:
    arguments = example.arguments
    if example.result_count != len(example.rule.info.results):
        arguments = arguments | {"result_count": example.result_count}
    spelled = ", ".join(f"{name!r}: {_source(value)}" for name, value in arguments.items())
    name = getattr(oracle, "__name__", repr(oracle))
    name = name if name.isidentifier() else "oracle"
    imported = "Hiding, check_rule" if callable(oracle) else f"{name}, Hiding, check_rule"
    return (
        "import numpy as np\n"
        f"from symshape.testing import {imported}\n"
        f"arguments = {{{spelled}}}\n"
        f"check_rule({example.label!r}, {name}, {hide}, **arguments)"
    )


def explained(
    fault: str,
    example: Example,
    oracle: Oracle,
    reply: Answer | Refusal,
    hide: Hiding,
    inputs: Hidden,
) -> str:
    seen = ", ".join(f"{name}={x}" for name, x in (inputs.operands | inputs.attributes).items())
    values = ", ".join(f"{name} = {number}" for name, number in inputs.values.items())
    said = f"{reply.oracle} gives {reply.results}" if isinstance(reply, Answer) else "a refusal"
    lines = [f"{example.label}: {fault}", f"  op:        {described(example)}"]
    lines += [f"  rule saw:  {seen}", f"  where:     {values}"] if values else []
    lines += [f"  truth:     {said}", "To reproduce:", _snippet(example, oracle, hide)]
    return "\n".join(lines)
