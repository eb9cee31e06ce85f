"""Applying a rule: from an op's attributes and operands to its results and statements."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from constraints import MAX_DEPTH, MAX_WEIGHT, Dim, DimExpr, UndecidedError, capped, symbol
from infer_rules.core.arguments import CONVERTERS, constant
from infer_rules.core.context import Context, Fresh, Statement
from infer_rules.core.dialect import is_in_place
from infer_rules.core.dtypes import DType
from infer_rules.core.errors import ModelError, ShapeError
from infer_rules.core.named_arguments import NUMBERS, OPERAND_NAMES, Plan, Taken, named_plan
from infer_rules.core.registry import Rule, find_rule, state, traits_of
from infer_rules.core.signature import Param, Role
from infer_rules.core.tallies import Derivation
from infer_rules.core.traits import Trait
from infer_rules.core.user_rules import run_checked
from infer_rules.core.values import (
    NULL,
    Number,
    ShapeOrData,
    Tensor,
    TensorList,
    Unknown,
    UnknownKind,
)

MAX_RANK = 64
MAX_NAMED_ITEMS = 16  # unknown contents of an index vector up to this length become symbols
NULL_RESULTS = "null results"  # an attribute of any op: the places of results that it leaves out
NEWEST = 2**31  # the version of an op that states none

Operands: TypeAlias = Sequence[ShapeOrData | None]
ELEMENT_HINT = "value"  # of the fresh symbol for an element that a rule leaves unknown
Namer: TypeAlias = Callable[[str, int], str]  # from a hint and a slot to a fresh symbol's name

_INDEX_TYPES = (DType.INT32, DType.INT64)
_STAND_INS = ((2, 1), (4, 1), (3, 1), (1, 0), (0, 2), (5, 0))  # a rank, and a size for symbols


class Rounds(NamedTuple):
    """How often an op runs its body. `counter` is the symbol that numbers the runs inside it."""

    trips: Dim
    counter: DimExpr | None = None
    is_call: bool = False  # a runtime puts the body in the place of the op


class Outcome(NamedTuple):
    results: tuple[ShapeOrData, ...]
    statements: tuple[Statement, ...] = ()
    fresh: tuple[Fresh, ...] = ()
    copies: bool = False  # see Context.preserves_contents
    cause: str = ""  # why the results are unknown, if that began at this op
    derivation: Derivation | None = None
    rounds: Mapping[Any, Rounds] | None = None  # by op, for this one and those inside it


@lru_cache(1024)
def _layout(
    rule: Rule, attributes: tuple[str, ...], operand_count: int
) -> tuple[list[tuple[Param, str]], list[Taken]]:
    """The rule's parameters that are given as attributes, and those that are given as operands."""
    params, index, spelling = rule.info.params, rule.info.index, rule.arguments
    literals, operands, given = [], [], set()
    for name, position in rule.info.positions(attributes, operand_count).items():
        param = params[index[name]]
        if not (param.required and type(position) is slice and position.start == position.stop):
            operands.append((param, spelling.get(name), position))
            given.add(name)
    for name in attributes:
        if name in spelling and (param := params[index[name]]).is_attribute:
            literals.append((param, spelling[name]))
            given.add(name)
    for param in rule.needed:
        if param.name not in given:
            kind = "attribute" if param.is_attribute else "operand"
            raise ModelError(f"{kind} {param.name} is missing")
    return literals, operands


def _plain_name(hint: str, slot: int) -> str:
    return f"{hint}_{slot}"


class Call:
    """An op apart from its operands. Ops that are alike may share one, and so share the memo."""

    __slots__ = ("_generation", "_plans", "_rule", "attributes", "name", "result_count", "version")

    def __init__(
        self,
        name: str,
        attributes: Mapping[str, Any],
        result_count: int = 1,
        version: int = NEWEST,
        rule: Rule | None = None,
    ) -> None:
        self.name, self.attributes = name, attributes
        self.result_count, self.version = result_count, version
        self._rule = rule
        self._generation = None if rule else -1  # of the registry; None if the rule was given
        self._plans: dict[int, Plan] = {}

    def __reduce__(self) -> tuple[object, ...]:
        given = self._rule if self._generation is None else None
        return _call, (self.name, dict(self.attributes), self.result_count, self.version, given)

    @property
    def rule(self) -> Rule | None:
        if self._generation not in (state.generation, None):
            self._rule, self._plans = find_rule(self.name, self.version), {}
            self._generation = state.generation
        return self._rule

    @property
    def traits(self) -> Trait:
        """An in-place variant shares the rule of the plain op, but has a side effect."""
        declared = traits_of(rule) if (rule := self.rule) else Trait.NONE
        if is_in_place(self.name):
            return declared & ~(Trait.PURE | Trait.CHECKS_CONTENTS) | Trait.WRITES_OPERAND
        return declared

    def apply(
        self, operands: Operands, name: Namer = _plain_name, *, exact: bool = False
    ) -> Outcome:
        """Run the rule. It raises ShapeError on a contradiction, ModelError on a malformed op."""
        rule = self._rule if self._generation == state.generation else self.rule
        if rule is None:
            cause = f"{self.name} has no rule"
            unknown_results = (Unknown(cause, kind=UnknownKind.NO_RULE),) * self.result_count
            return Outcome(unknown_results, cause=cause)
        ctx = Context(name, self.version, self.result_count)
        ctx.exact = exact
        try:
            arguments, unknown = self.arguments(ctx, operands)
            if unknown is not None and not rule.takes_unknown:
                dtypes = self._dtypes_alone(operands)
                return Outcome(tuple([unknown.like(dtype) for dtype in dtypes]))
            if rule.is_builtin:
                returned = rule.function(ctx, **arguments)
            else:
                returned = run_checked(rule, ctx, arguments)
        except UndecidedError as error:
            if unknown := next(filter(None, map(_unknown_in, operands)), None):
                return Outcome(tuple([unknown.like(t) for t in self._dtypes_alone(operands)]))
            cause = f"{self.name}: {error}"
            unknowns = tuple([Unknown(cause, dtype) for dtype in self._dtypes_alone(operands)])
            return Outcome(
                unknowns, () if ctx.fresh_symbols else tuple(ctx.statements), cause=cause
            )
        except ShapeError as error:
            if not ctx.fresh_symbols:  # they are lost with the results, so nothing may name them
                error.assumed = tuple([stated for stated in ctx.statements if stated.assumed])
            raise
        except ZeroDivisionError:
            raise ShapeError("it divides a size by zero") from None
        except OverflowError:
            raise ShapeError("a size is too large for any tensor") from None
        if self.result_count != 1 or type(returned) is not Tensor:
            answers = tuple([finished(ctx, result) for result in self._results(returned)])
        elif operands and returned is operands[0] and len(returned.shape) > 1:
            answers = (returned,)  # it has been held to the limits before
        else:
            answers = (finished(ctx, returned),)
        statements, fresh = tuple(ctx.statements), tuple(ctx.fresh_symbols)
        return Outcome(answers, statements, fresh, ctx.copies, "", ctx.derivation)

    def arguments(self, ctx: Context, operands: Operands) -> tuple[dict[str, Any], Unknown | None]:
        """The rule's keyword arguments, and an unknown operand among them if there is one."""
        literals, taken = self._plans.get(len(operands)) or self._plan(len(operands))
        arguments = literals.copy()
        unknown = None
        for param, spelled, position in taken:
            value: Any = operands[position]
            if type(value) is Tensor and param.type == "Tensor":
                if spelled:
                    arguments[spelled] = value
            elif value is None or value is NULL:
                if param.required and (value is None or spelled):
                    raise ModelError(f"operand {param.name} is missing")
                if spelled:
                    arguments[spelled] = param.default
            elif spelled and param.role is Role.ATTRIBUTE:
                arguments[spelled] = param.literal(constant(ctx, value, param.name))
            elif spelled:
                value = tuple(value) if type(position) is slice else value
                arguments[spelled] = value = CONVERTERS[param.type](ctx, value, param.name)
                if not param.is_attribute:
                    unknown = unknown or _unknown_in(value)
        return arguments, unknown

    def _plan(self, operand_count: int) -> Plan:
        rule = self.rule
        assert rule is not None
        if OPERAND_NAMES in self.attributes:
            literals, operands = named_plan(rule, self.attributes)
        else:
            given, operands = _layout(rule, tuple(self.attributes), operand_count)
            literals = dict(rule.defaults)
            for param, spelled in given:
                literals[spelled] = param.literal(self.attributes[param.name])
        if numbers := self.attributes.get(NUMBERS):
            operands = [
                (
                    p._replace(type="Number") if p.type == "Tensor" and p.name in numbers else p,
                    spelled,
                    place,
                )
                for p, spelled, place in operands
            ]
        self._plans[operand_count] = literals, operands
        return literals, operands

    def _results(self, returned: Any) -> list[ShapeOrData]:
        """A tuple is several results, a list is a `Tensor[]`, and None a result left out."""
        assert self._rule is not None
        results: list[ShapeOrData] = []
        for result in returned if isinstance(returned, tuple) else (returned,):
            if not isinstance(result, list):
                results.append(NULL if result is None else result)
            elif self._rule.info.variadic:
                results += [NULL if item is None else item for item in result]
            else:
                results.append(TensorList(result))
        if missing := max(self.result_count - len(results), 0):
            results += [
                Unknown(f"the rule for {self.name} has no such result", kind=UnknownKind.NO_RULE)
            ] * missing
        for place in self.attributes.get(NULL_RESULTS, ()):
            results[place] = NULL
        return results[: self.result_count]

    def _dtypes_alone(self, operands: Operands) -> list[DType | None]:
        """Element types do not depend on sizes, so any stand-ins that fit reveal them.

        Promotion may count a scalar for less, so a type is known only if every rank gives it.
        """
        found = self._dtypes_for(operands, ()) or [None] * self.result_count
        unknown = {place for place, x in enumerate(operands) if isinstance(x, Unknown)}
        if unknown and len({getattr(x, "dtype", None) for x in operands if x}) > 1:
            # All of them as scalars, and then all but one.
            for scalars in filter(None, [unknown, *[unknown - {place} for place in unknown]]):
                other = self._dtypes_for(operands, scalars) or found
                found = [a if a is b else None for a, b in zip(found, other, strict=True)]
        return found

    def _dtypes_for(self, operands: Operands, scalars: Container[int]) -> list[DType | None] | None:
        """The types if the unknown operands at these places are scalars; None if nothing fits."""
        assert self._rule is not None
        for rank, size in _STAND_INS:
            stand_ins = [
                x and _stand_in(x, 0 if place in scalars else rank, size)
                for place, x in enumerate(operands)
            ]
            ctx = Context(_plain_name, self.version, self.result_count)
            with suppress(ShapeError, ModelError, UndecidedError, ArithmeticError):
                arguments, unknown = self.arguments(ctx, stand_ins)
                if unknown:
                    break
                results = self._results(run_checked(self._rule, ctx, arguments))
                return [r.dtype if isinstance(r, Tensor) else None for r in results]
        return None


def _call(name: str, attributes: dict[str, Any], *rest: Any) -> Call:
    return Call(name, MappingProxyType(attributes), *rest)


def _stand_in(x: ShapeOrData, rank: int, size: int) -> ShapeOrData:
    if isinstance(x, Unknown) and x.dtype:
        return Tensor([symbol(f"s{axis}") for axis in range(rank)], x.dtype)
    return x.mapped(lambda dim: dim if isinstance(dim, int) else size)


def _unknown_in(value: object) -> Unknown | None:
    items = value.items if isinstance(value, TensorList) else value
    if isinstance(items, tuple):
        return items[kinds.index(Unknown)] if Unknown in (kinds := [*map(type, items)]) else None
    return value if type(value) is Unknown else None


def check_rank(rank: int) -> None:
    """A rule calls this itself before any work that grows with its result's rank."""
    if rank > MAX_RANK:
        raise ModelError(f"its result has rank {rank}, and the limit is {MAX_RANK}")


def finished(ctx: Context, result: ShapeOrData) -> ShapeOrData:
    """Hold a result to the limits, and give unknown index contents symbols that readers share."""
    if not isinstance(result, Tensor):
        if isinstance(result, TensorList):
            return TensorList([finished(ctx, item) for item in result.items])
        return result.mapped(capped)
    if type(result) is Number:
        result = result.plain()
    shape = result.shape
    check_rank(len(shape))
    oversized = False
    for dim in shape:
        if isinstance(dim, int):
            if dim >> 63:  # negative, or past int64
                raise ShapeError(f"its result would have the impossible size {dim}")
        elif dim.hi < 0:
            raise ShapeError(f"its result would have the negative size {dim}")
        elif dim.weight > MAX_WEIGHT or dim.depth > MAX_DEPTH:
            oversized = True
    for item in result.data or ():
        if isinstance(item, tuple) or (type(item) is DimExpr and capped(item) is not item):
            oversized = True
    if oversized:
        result = result.mapped(capped)
    if len(shape) > 1 or result.dtype not in _INDEX_TYPES:
        return result
    return result if result.data and None not in result.data else _with_symbols(ctx, result)


def _with_symbols(ctx: Context, result: Tensor) -> Tensor:
    count = result.numel
    if not isinstance(count, int) or count > MAX_NAMED_ITEMS:
        return result
    lo, hi = result.extremes or (None, None)
    data = [
        ctx.fresh(ELEMENT_HINT, "an element that is computed at run time", lo, hi)
        if item is None
        else item
        for item in result.data or [None] * count
    ]
    return Tensor(result.shape, result.dtype, data, result.extremes)
