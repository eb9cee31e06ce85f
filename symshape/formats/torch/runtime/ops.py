"""Running one op in PyTorch. This runs in the child."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from importlib import import_module
from itertools import product
from typing import Any

import numpy as np
import torch

from infer_rules.core.registry import builtin_rule
from symshape.formats.torch.runtime.parameters import Parameter
from symshape.runtimes.results import (
    MAX_ITEMS,
    Answer,
    Observed,
    RuntimeTensor,
    is_in_numpy,
    observed,
)

# The module that defines the ops of each namespace.
_LIBRARIES = {
    "aten": "torch",
    "quantized_decomposed": "torch.ao.quantization.fx._decomposed",
    "torchvision": "torchvision",
    "transformers": "transformers.integrations.moe",
}
_TOUCH_FILES = ("from_file", "save")
# By the number that an archive has for each.
_ENUMS = {
    "layout": {1: torch.sparse_coo, 2: torch.sparse_csr, 7: torch.strided},
    "memory_format": {
        1: torch.contiguous_format,
        2: torch.channels_last,
        3: torch.channels_last_3d,
        4: torch.preserve_format,
    },
}


def function_named(name: str) -> Callable[..., Any]:
    """It takes arguments by name. A model's text can pick only a tensor op or plain arithmetic."""
    namespace, _, rest = name.partition(".")
    if namespace == "python" and builtin_rule(name):
        home = torch if rest.startswith("sym_") else operator if hasattr(operator, rest) else math
        return lambda **arguments: getattr(home, rest)(*arguments.values())
    stem, _, overload = rest.partition(".")
    if namespace not in _LIBRARIES or stem in _TOUCH_FILES:
        raise ValueError(f"{name} is no op that symshape runs")
    import_module(_LIBRARIES[namespace])
    packet = getattr(getattr(torch.ops, namespace), stem)
    op: Callable[..., Any] = getattr(packet, overload or "default")
    return op


def as_tensor(array: Any) -> Any:
    """A copy, as an op may write to it."""
    if is_in_numpy(array.dtype.name):
        # NumPy's memory could not be resized, and it has other strides where it is empty.
        return torch.from_numpy(array.copy()).clone(memory_format=torch.contiguous_format)
    return torch.from_numpy(array.astype("float32")).to(getattr(torch, array.dtype.name))


def as_argument(name: str, value: Any) -> Any:
    """What PyTorch takes for a literal or an array."""
    if isinstance(value, list | tuple):
        return [as_tensor(x) if isinstance(x, np.ndarray) else x for x in value]
    if isinstance(value, np.ndarray):
        return as_tensor(value)
    if value is not None and name in _ENUMS:
        return _ENUMS[name][value]
    return "cpu" if name == "device" and value else value


def seen(value: Any) -> Observed:
    if isinstance(value, list | tuple):
        return [seen(item) for item in value]
    if not isinstance(value, torch.Tensor):
        return observed(value)
    is_small = value.numel() <= MAX_ITEMS and value.layout == torch.strided
    items = value.detach().resolve_conj().resolve_neg().flatten().tolist() if is_small else None
    return RuntimeTensor(tuple(value.shape), str(value.dtype).removeprefix("torch."), items)


def _tensors_in(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [x for item in value for x in _tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) and value.layout == torch.strided else []


def _aliases(arguments: dict[str, Any], made: Any) -> dict[str, bool]:
    """The arguments whose memory a result shares, and whether it is the very same tensor."""
    found: dict[str, bool] = {}
    for key, argument in arguments.items():
        for x, result in product(_tensors_in(argument), _tensors_in(made)):
            if x.untyped_storage() is result.untyped_storage():
                found[key] = found.get(key) or x is result
    return found


def run(name: str, arguments: dict[str, Any], types: list[str]) -> tuple[Answer, dict[str, bool]]:
    """`types` names the arguments that are element types. The aliases come with the answer."""
    function = function_named(name)
    given = {key: as_argument(key, value) for key, value in arguments.items()}
    given |= {key: getattr(torch, arguments[key]) for key in types}
    if name.startswith("python."):
        return Answer("Python", [seen(function(**given))]), {}
    schema = function._schema  # type: ignore[attr-defined]
    absent = [p.name for p in schema.arguments if p.name not in given and not p.has_default_value()]
    torch.default_generator.manual_seed(0)
    with torch.no_grad():
        made = function(**given, **dict.fromkeys(absent))
    results = [made] if len(schema.returns) == 1 else made or []
    return Answer("PyTorch", [seen(result) for result in results]), _aliases(given, made)


def layout(name: str) -> tuple[list[Parameter], list[str]]:
    """The parameters of an op's schema, and the types of its results."""
    schema = function_named(name)._schema  # type: ignore[attr-defined]
    parameters = [
        Parameter(p.name, str(p.real_type), p.has_default_value(), _default(p))
        for p in schema.arguments
    ]
    return parameters, [str(result.type) for result in schema.returns]


def _default(parameter: Any) -> object:
    value = parameter.default_value
    return value if isinstance(value, int | float | str | list | None) else str(value)
