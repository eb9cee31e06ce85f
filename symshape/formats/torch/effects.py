"""Following what a node writes to, and what its results may share."""

from __future__ import annotations

from typing import Any

from infer_rules.in_place import RESHAPING, works_in_place
from symshape.formats.torch.aliasing import (
    OVERLAPPING,
    UPDATED,
    Effect,
    Overlap,
    effect_of,
    is_described,
    shared_with,
)
from symshape.formats.torch.schema import Name, Node
from symshape.formats.torch.scope import Scope
from symshape.ir.graph import Op, Value

_KEYWORD = 2  # the kind of an argument that only goes by name
_WRITES = (Effect.WRITE, Effect.RESHAPE)


def writes_overlap(scope: Scope, name: str, given: dict[str, Any]) -> bool:
    """Whether an op may write one address twice, or read one that it has written.

    PyTorch refuses only the plainest cases. In the others, the kernel's order decides the contents.
    """
    if "out" not in given and (not works_in_place(stem := _stem(name)) or stem in RESHAPING):
        return False
    variables = scope.variables([given.get("out"), *given.values()])
    if not variables:
        return False
    target, memory = variables[0], variables[0].sharing.memory
    return any(type(shared) is Overlap for shared in memory) or any(
        x is not target and not memory.isdisjoint(x.sharing.memory) for x in variables
    )


def define_results(
    scope: Scope, op: Op, node: Node, given: dict[str, Any], values: list[Value]
) -> None:
    """Name an op's results. `given` has the arguments that are values of the graph."""
    _follow_effect(scope, op, node, given, values)
    if _stem(op.name) in OVERLAPPING:
        for x in scope.variables(Name(value.name) for value in values):
            x.share(x.sharing._replace(memory=x.sharing.memory | {Overlap()}))


def _stem(name: str) -> str:
    """An ATen op's name without its namespace and overload."""
    return name.split(".")[1] if name.startswith("aten.") else ""


def _follow_effect(
    scope: Scope, op: Op, node: Node, given: dict[str, Any], values: list[Value]
) -> None:
    rule, clock = op.call.rule, scope.clock
    effect = effect_of(op.name, rule)
    if not UPDATED.isdisjoint(given) and _may_train(op):
        clock.change(x.sharing.memory for x in scope.variables(map(given.get, UPDATED)))
    if "out" in given or (not is_described(rule) and _has_outs(op, node)):
        outs = scope.variables(given.get(a.name) for a in node.inputs if a.kind == _KEYWORD)
        clock.change(x.sharing.memory | x.sharing.shape for x in outs)
        effect = effect if effect is Effect.ANY else Effect.SAME
        sources = scope.variables(given.values())
    elif effect is Effect.NONE:
        for value in values:
            scope.define(value.name, value)
        return
    elif is_described(rule) and effect not in (Effect.ANY, Effect.RESHAPE):
        sources = scope.variables([*given.values()][:1])
    else:
        sources = scope.variables(given.values())
    if effect in (Effect.WRITE, Effect.ANY) or op.name.startswith(("aten.set_", "aten.resize")):
        clock.change(x.sharing.memory for x in sources)
    if effect is Effect.RESHAPE:  # `set_` also gives its target the memory of another tensor
        clock.change([sources[0].sharing.shape])
        sources[0].share(sources[0].sharing._replace(memory=shared_with(sources).memory))
    if effect in _WRITES and len(values) == 1 and sources:
        scope.replace(sources[0], values[0])
        return
    for value in values:
        scope.define(value.name, value, shared_with(sources, may_be_same=effect is not Effect.VIEW))


def _has_outs(op: Op, node: Node) -> bool:
    """An overload such as `max.dim_max` takes tensors for its results, and those go by name."""
    return op.name.startswith("aten.") and any(
        argument.kind == _KEYWORD and "as_tensor" in argument.arg for argument in node.inputs
    )


def _may_train(op: Op) -> bool:
    flag = op.attributes.get("training", op.attributes.get("use_input_stats", True))
    return bool(flag) and "no_training" not in op.name
