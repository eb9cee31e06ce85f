"""The overloads that most of PyTorch's elementwise ops have."""

from __future__ import annotations

from collections.abc import Callable

from infer_rules import Trait, aten
from infer_rules.core.dialect import RuleFunction


def and_in_place(names: str) -> str:
    """These overloads, and the in-place form of each, which is `sub_.Tensor` for `sub.Tensor`."""
    parts = [name.partition(".") for name in names.split()]
    return " ".join([names, *[f"{stem}_{dot}{overload}" for stem, dot, overload in parts]])


def with_tensor_or_number(
    stems: str, options: str = "", traits: Trait = Trait.PURE, suffix: str = ""
) -> Callable[[RuleFunction], RuleFunction]:
    """Register the overloads `Tensor` and `Scalar` of some ops, which differ in their `other`."""

    def register(function: RuleFunction) -> RuleFunction:
        for overload, kind in ("Tensor", "Tensor"), ("Scalar", "Number"):
            names = " ".join([f"{stem}.{overload}{suffix}" for stem in stems.split()])
            aten(names, f"(Tensor self, {kind} other, {options})", traits=traits)(function)
        return function

    return register
