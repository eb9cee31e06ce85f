"""What an op costs: its multiply-accumulates, and the scratch space that it holds while it runs.

A binding declares each as a number or as a function. Inference never calls these functions.

    @onnx("MatMul", "(Tensor a, Tensor b)", macs=lambda a, result: result.numel * a.shape[-1])

A built-in module or family whose ops have no products says so once, with `MACS = 0`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from numbers import Integral

from constraints import Dim, DimExpr, UndecidedError
from infer_rules.core.call import Call, Operands
from infer_rules.core.context import Context
from infer_rules.core.errors import ModelError, ShapeError
from infer_rules.core.registry import Cost, Rule
from infer_rules.core.values import ShapeOrData, Unknown


def uncounted() -> None:
    """The `macs` of an op whose count is not known, in a module that says `MACS = 0`."""


def declared_macs(rule: Rule) -> Cost:
    """The binding's own word, or else that of its module, or else that of its family."""
    if rule.macs is not None or not rule.is_builtin:
        return rule.macs
    module = rule.function.__module__
    family = getattr(sys.modules[module.rpartition(".")[0]], "MACS", None)
    return getattr(sys.modules[module], "MACS", family)


def macs_of(call: Call, operands: Operands, results: Sequence[ShapeOrData]) -> Dim | None:
    """None if the op declares no count, or if the count needs something that is not known."""
    return _counted(call, declared_macs(call.rule), operands, results) if call.rule else None


def scratch_of(call: Call, operands: Operands, results: Sequence[ShapeOrData]) -> Dim | None:
    """The bytes that the op holds besides its operands and results. None if they are not known."""
    return _counted(call, call.rule.scratch, operands, results) if call.rule else 0


@lru_cache(1024)
def parameters_of(cost: Callable[..., object]) -> tuple[tuple[str, ...], bool]:
    """The names that a cost's function takes, and whether it takes any other too."""
    from inspect import signature

    parameters = signature(cost).parameters.values()
    names = tuple(p.name for p in parameters if p.kind is not p.VAR_KEYWORD)
    return names, len(names) < len(parameters)


@lru_cache(1024)
def _reader(rule: Rule, cost: Callable[..., object]) -> Rule:
    """The same rule, but one that is given the parameters which the cost takes."""
    names, takes_any = parameters_of(cost)
    reads = [*names, *rule.info.index] if takes_any else names
    return Rule(rule.name, rule.info, rule.function, reads=reads)


def _counted(
    call: Call, cost: Cost, operands: Operands, results: Sequence[ShapeOrData]
) -> Dim | None:
    if not callable(cost):
        return cost
    if results and all(isinstance(result, Unknown) for result in results):
        return None  # The rule may not have checked the operands.
    assert call.rule is not None
    reader, (names, _) = _reader(call.rule, cost), parameters_of(cost)
    ctx = Context(lambda hint, slot: f"?{slot}", call.version, call.result_count)
    own = {"ctx": ctx, "result": results[0] if results else None, "results": tuple(results)}
    try:
        alike = Call(call.name, call.attributes, call.result_count, call.version, reader)
        arguments, unknown = alike.arguments(ctx, operands)
        read = results if "results" in names else results[: "result" in names]
        if unknown or any(isinstance(result, Unknown) for result in read):
            return None
        count = cost(**arguments, **{name: own[name] for name in names if name in own})
    except (UndecidedError, ShapeError, ZeroDivisionError):
        return None
    except Exception as error:
        if call.rule.is_builtin:
            raise
        raise ModelError(f"the cost of {call.name} fails with {error!r}") from error
    if isinstance(count, DimExpr):
        made = {fresh.symbol for fresh in ctx.fresh_symbols}  # for contents that are not known
        return None if any(atom.expr in made for atom in count.symbols) else count
    if count is not None and not isinstance(count, Integral):
        raise ModelError(f"the cost of {call.name} is {count!r:.40}, not an integer or a formula")
    return None if count is None else int(count)
