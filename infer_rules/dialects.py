"""The built-in dialects, and the decorators that bind rules to their ops."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from infer_rules.core.dialect import Dialect, RuleFunction
from infer_rules.core.errors import ModelError
from infer_rules.core.registry import Cost, defer, registering
from infer_rules.core.signature import OpInfo
from infer_rules.core.traits import Trait
from infer_rules.in_place import RESHAPING, works_in_place, written_back

_SHARES = Trait.VIEW | Trait.MAY_VIEW | Trait.MAY_RETURN_OPERAND
_ONNX = Dialect("onnx")
_PADDLE = {
    "paddle": Dialect("paddle", variadic=False, in_place_suffix="_"),
    "custom_op": Dialect("custom_op", format="paddle", variadic=False, in_place_suffix="_"),
    "onednn_op": Dialect("onednn_op", format="paddle", variadic=False, in_place_suffix="_"),
    "builtin": Dialect("builtin", format="paddle"),  # its ops pack and unpack lists
    "cf": Dialect("cf", format="paddle"),  # its ops save values for a backward pass
}


def paddle(
    name: str,
    signature: str,
    *,
    random: bool = False,
    takes_unknown: bool = False,
    traits: Trait = Trait.NONE,
    macs: Cost = None,
    scratch: Cost = 0,
) -> Callable[[RuleFunction], RuleFunction]:
    """Register the rule for a Paddle op and its in-place variant. `Dialect` explains the options.

    A name with a dot, such as `builtin.combine` or `custom_op.mine`, names its own dialect.
    """
    name = name.removeprefix("pd_op.")  # as Paddle prints its own ops
    prefix = name.partition(".")[0] if "." in name else "paddle"
    dialect = _PADDLE.get(prefix) or Dialect(prefix, format="paddle", variadic=False)
    return dialect(
        name,
        signature,
        random=random,
        takes_unknown=takes_unknown,
        traits=traits,
        macs=macs,
        scratch=scratch,
    )


def onnx(
    name: str,
    signature: str,
    *,
    since: int = 1,
    domain: str = "",
    random: bool = False,
    takes_unknown: bool = False,
    traits: Trait = Trait.NONE,
    macs: Cost = None,
    scratch: Cost = 0,
) -> Callable[[RuleFunction], RuleFunction]:
    """Register the rule for an ONNX op, from opset `since` until the op's next rule.

    A user's rule comes before every built-in one, whatever opset that starts at.
    """
    if "." in name:
        raise ModelError(f"{name!r} is no op type: give its domain as `domain=`")
    dialect = _ONNX if domain in ("", "ai.onnx") else Dialect(domain, format="onnx")
    return dialect(
        name,
        signature,
        since=since,
        random=random,
        takes_unknown=takes_unknown,
        traits=traits,
        macs=macs,
        scratch=scratch,
    )


microsoft = partial(onnx, domain="com.microsoft")


def onnx_name(domain: str, op_type: str) -> str:
    return f"onnx.{op_type}" if domain in ("", "ai.onnx") else f"{domain}.{op_type}"


def aten(
    names: str,
    signature: str,
    *,
    random: bool = False,
    takes_unknown: bool = False,
    traits: Trait = Trait.NONE,
    macs: Cost = None,
    scratch: Cost = 0,
) -> Callable[[RuleFunction], RuleFunction]:
    """Register the rule for some overloads of PyTorch's ops, such as `add.Tensor add_.Tensor`.

    An op outside ATen has its namespace, as in `mine::crop`. For an in-place name, the function's
    result is stored in the first operand, which keeps its shape and type. A name that ends in
    `_copy` shares the rule of its view, and is none itself.
    """

    def bind(function: Callable[..., object], name: str) -> None:
        info, own, reads = OpInfo(signature), traits, None
        namespace, stem = name.split(".")[:2]
        if namespace == "aten" and works_in_place(stem):
            own = traits & ~(Trait.PURE | Trait.CHECKS_CONTENTS) | Trait.WRITES_OPERAND
            if stem not in RESHAPING:
                function, reads = written_back(function, info.params[0].name)
        registering(
            name,
            info,
            format="torch",
            random=random,
            takes_unknown=takes_unknown,
            traits=own & ~_SHARES if stem.endswith("_copy") else own,
            reads=reads,
            stem=stem,
            macs=macs,
            scratch=scratch,
        )(function)

    def register(function: RuleFunction) -> RuleFunction:
        # The built-in bindings share their modules with other formats, whose start they would slow.
        is_builtin = getattr(function, "__module__", "").startswith("infer_rules.")
        for spelled in names.split():
            namespace, _, overload = spelled.rpartition("::")
            name = f"{namespace or 'aten'}.{overload.removesuffix('.default')}"
            if is_builtin:
                defer(name, partial(bind, function, name))
            else:
                bind(function, name)
        return function

    return register
