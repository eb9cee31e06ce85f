"""Comparing a rule's signature with the op's schema in PyTorch."""

from __future__ import annotations

from typing import NamedTuple

from infer_rules import Number, OpInfo
from infer_rules.core.signature import Param

# A signature may leave these out, as they change no shape.
_DISPENSABLE = ("layout", "device", "pin_memory", "memory_format", "generator", "non_blocking")
_LISTS_OF = {"List[Tensor]": "Tensor[]", "List[Optional[Tensor]]": "OptionalTensor[]"}


class Parameter(NamedTuple):
    name: str
    type: str
    has_default: bool
    default: object


def faults(info: OpInfo, parameters: list[Parameter], results: list[str]) -> list[str]:
    real = {p.name: p for p in parameters if p.name in info.index or p.name not in _DISPENSABLE}
    if list(real) != list(info.index):
        return [f"the op's parameters are {list(real)}"]
    found = [fault for param in info.params if (fault := _fault(param, real[param.name]))]
    if [kind.startswith("List") for kind in results] != ["[]" in r.type for r in info.results]:
        found.append(f"the op's results are {results}")
    return found


def _fault(param: Param, real: Parameter) -> str:
    is_optional = real.type.startswith("Optional[")
    kind = real.type.removeprefix("Optional[").removesuffix("]" * is_optional)
    if "Tensor" in kind + param.type and param.type != _LISTS_OF.get(kind, kind):
        return f"{param.name} is of type {real.type}"
    if param.required != (not real.has_default and not is_optional):
        return f"{param.name} is {'optional' if param.required else 'required'}"
    if real.default is None or param.default is None:
        is_same = real.default is param.default
    elif param.type == "DataType":  # the schema has PyTorch's inner number for it
        is_same = True
    else:
        wanted = param.literal(real.default)
        is_same = wanted == param.default or (
            isinstance(wanted, Number) and wanted.data == getattr(param.default, "data", None)
        )
    return "" if is_same else f"the default of {param.name} is {real.default}"
