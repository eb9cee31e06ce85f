"""A dialect is a set of ops with one prefix and one convention for operands.

Calling it gives the decorator that registers the rule for one of its ops:

    toy = Dialect("toy")

    @toy("relu", "(Tensor x)")  # the op toy.relu
    def relu(ctx, x):
        return Tensor(x.shape, x.dtype)
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from infer_rules.core.dtypes import NUMBERED_DTYPES, DType
from infer_rules.core.errors import ModelError
from infer_rules.core.registry import Cost, plain_name, plain_names, registering
from infer_rules.core.signature import OpInfo
from infer_rules.core.traits import Trait

RuleFunction = TypeVar("RuleFunction", bound=Callable[..., Any])

_main_dialects: set[str] = set()  # those that bear the name of their format


class Dialect:
    """The ops whose names start with `name` and a dot.

    `format` is the format of the programs that have these ops, by default the dialect's name.
    With `variadic`, a `Tensor[]` in a signature is any number of operands or results. Without it,
    it is one value that holds a list. An op whose name ends in `in_place_suffix` shares the rule of
    the plain op. `element_types` gives the meaning of a number in a `DataType` attribute.
    """

    def __init__(
        self,
        name: str,
        *,
        format: str = "",
        variadic: bool = True,
        in_place_suffix: str = "",
        element_types: Mapping[int, DType] = NUMBERED_DTYPES,
    ) -> None:
        if not name:
            raise ModelError("a dialect needs a name, which is the prefix of its ops")
        self.name, self.format, self.variadic = name, format or name, variadic
        self.in_place_suffix, self.element_types = in_place_suffix, element_types
        if self.format == name:
            _main_dialects.add(name)
        if in_place_suffix:
            plain_names[name] = self.plain_name

    def plain_name(self, name: str) -> str:
        """The name of an op, without the mark of working in place."""
        return name.removesuffix(self.in_place_suffix)

    def __call__(
        self,
        name: str,
        signature: str,
        *,
        since: int = 0,
        random: bool = False,
        takes_unknown: bool = False,
        traits: Trait = Trait.NONE,
        macs: Cost = None,
        scratch: Cost = 0,
    ) -> Callable[[RuleFunction], RuleFunction]:
        """Register the rule for an op, from version `since` until the op's next rule.

        `random` marks an op whose results differ from call to call. With `takes_unknown` the rule
        also runs on operands that are `Unknown`. `traits` tell the passes what they may do with
        the op. `macs` counts its multiply-accumulates, and `scratch` the bytes that it holds while
        it runs.
        """
        return registering(
            f"{self.name}.{name.removeprefix(f'{self.name}.')}",
            OpInfo(signature, variadic=self.variadic, element_types=self.element_types),
            format=self.format,
            since=since,
            random=random,
            takes_unknown=takes_unknown,
            traits=traits,
            macs=macs,
            scratch=scratch,
        )


def is_in_place(op_name: str) -> bool:
    return plain_name(op_name) != op_name


def format_for(op_name: str) -> str:
    """The format that an op's prefix names, or the empty string."""
    prefix = op_name.partition(".")[0]
    return prefix if prefix in _main_dialects else ""


def short_name(op_name: str) -> str:
    """The name to show to a person: `Relu` for `onnx.Relu`. Other dialects keep their prefix."""
    return op_name.removeprefix(f"{format_for(op_name)}.")
