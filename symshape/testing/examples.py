"""Making an example of an op from its name and the arguments that a test gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from infer_rules.core.call import NEWEST
from infer_rules.core.registry import Rule, all_rules, find_rule
from infer_rules.core.signature import Param, Role
from symshape.formats.registry import format_named
from symshape.runtimes.oracle import Example

RuleLike: TypeAlias = str | Callable[..., Any] | Rule


def resolved(rule: RuleLike) -> tuple[Rule, str, int]:
    """The rule, the op's name and its version, from `onnx.Relu`, `onnx.Relu-13` or a function."""
    if isinstance(rule, str):
        name, _, number = rule.partition("-")
        version = int(number) if number else NEWEST
        found = find_rule(name, version)
        if found is None:
            raise LookupError(f"{rule} has no rule")
        return found, name, version
    if not isinstance(rule, Rule):
        bound = [candidate for candidate in all_rules() if candidate.function is rule]
        names = sorted({candidate.name for candidate in bound})
        if len(names) != 1:
            state = f"serves {', '.join(names)}: pass a name" if names else "is not registered"
            raise LookupError(f"{getattr(rule, '__name__', rule)} {state}")
        rule = bound[-1]
    return rule, rule.name, NEWEST if find_rule(rule.name) is rule else rule.since or NEWEST


def example_of(rule: RuleLike, arguments: Mapping[str, Any]) -> Example:
    found, name, version = resolved(rule)
    info = found.info
    given = {key: value for key, value in arguments.items() if value is not None}
    result_count = given.pop("result_count", 0)
    if strangers := given.keys() - info.index.keys():
        raise TypeError(f"{name} has no parameter {', '.join(sorted(strangers))}")
    plain = {key: _plain(info.params[info.index[key]], value) for key, value in given.items()}
    if format_named(found.format).takes_numbers:
        plain |= {key: x for key, x in given.items() if type(x) in (bool, int, float, complex)}
    return Example(found, name, version, plain, result_count)


def _plain(param: Param, value: Any) -> Any:
    """Operands as arrays, and attributes as Python's own types."""
    if param.type == "DataType" and not isinstance(value, int):
        return str(value) if isinstance(value, str) else np.dtype(value).name
    if isinstance(value, list | tuple) and param.type not in ("Tensor", "Constant"):
        return [None if item is None else _plain(param, item) for item in value]
    if param.role is Role.OPERAND or param.type == "Constant" or isinstance(value, np.ndarray):
        array = np.asarray(value, order="C")
        return array.astype(object) if array.dtype.kind == "U" else array
    return value.item() if isinstance(value, np.generic) else value


def holds_arrays(value: Any) -> bool:
    return any(isinstance(x, np.ndarray) for x in (value if isinstance(value, list) else [value]))
