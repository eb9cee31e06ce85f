"""Ops whose arguments go by name, as ATen's do.

Any argument may be left out, and any may be a literal or an operand. So the op itself names its
operands, and a reader needs no signature.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from infer_rules.core.errors import ModelError
from infer_rules.core.registry import Rule
from infer_rules.core.signature import Param, Role

# Two attributes that any op may have.
OPERAND_NAMES = "operand names"  # the parameter that each operand stands for
NUMBERS = "number operands"  # the parameters whose operands are Python numbers

Taken: TypeAlias = tuple[Param, str | None, int | slice]  # with the rule's name for it, if any
Plan: TypeAlias = tuple[dict[str, object], list[Taken]]  # the literal arguments, and the others


def named_plan(rule: Rule, attributes: Mapping[str, Any]) -> Plan:
    """It skips arguments that the rule does not read. None stays None, whatever the default."""
    places = {name: place for place, name in enumerate(attributes[OPERAND_NAMES])}
    literals = dict(rule.defaults)
    taken: list[Taken] = []
    for name, spelled in rule.arguments.items():
        param = rule.info.params[rule.info.index[name]]
        if name in places:
            taken.append((param, spelled, places[name]))
        elif (value := attributes.get(name)) is not None:
            literals[spelled] = _literal(param, value)
        elif param.required:
            raise ModelError(f"argument {name} is missing")
        elif name in attributes:
            literals[spelled] = None
    return literals, taken


def _literal(param: Param, value: object) -> object:
    if param.role is not Role.OPERAND:
        return param.literal(value)
    if param.is_list and value == ():
        return ()
    if param.type != "Tensor":
        raise ModelError(f"argument {param.name} must be {param.type}, not {value!r:.40}")
    return param._replace(type="Number").literal(value)
