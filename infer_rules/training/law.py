"""The law of gradients: a gradient has the shape and element type of the value that it is for.

The names in a gradient op's signature say which forward value that is, which this module calls the
*primal*. `x`, `x_grad` and `grad_x_grad` all have the primal `x`, so the law needs only a `Row`:

    Row("x y grad_out grad_x_grad grad_y_grad", "x y grad_out")

- A result is like the first operand of its primal. It is null if that operand is left out.
- An incoming gradient has the shape of its primal. If no operand shows that shape, the forward op's
  rule computes it. Few of Paddle's kernels check it, so it is an assumption unless the row says
  that it is `checked`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from constraints import Cond, Dim, DimExpr, UndecidedError, eq
from infer_rules import Context, ModelError, ShapeError, Tensor, Unknown, paddle
from infer_rules.core.registry import Rule, builtin_rule, defer
from infer_rules.core.signature import OpInfo, Role
from infer_rules.training.products import gradient_macs

AXIS = "int axis = -1"  # the gradients of binary ops have this attribute of an older Paddle
MATCHES = "the incoming gradient has the shape of the value that it is for"

_KINDS = {"": "Tensor", "[]": "Tensor[]", "!": "Value"}
_MARKS = frozenset({"grad", "fwd", "forward", "new"})
_SCRATCH = "?"  # starts the names of the symbols that a forward rule makes for this module alone


Amendment: TypeAlias = Callable[[Context, Tensor, Mapping[str, Any]], Tensor]


class Row(NamedTuple):
    """What a gradient op takes and gives. Names are separated by spaces, and `[]` marks a list.
    A `!` marks scratch space, which may be any kind of value.

    `gives` has `x` for the result `x_grad`, or `x=out` if that is like the operand `out`. The op
    has the forward op's attributes, with those that `adds` declares and without those that `drops`
    names. `writes` is the operand that its in-place variant turns into the first result, or
    into another, as in `out_grad -> y`.
    """

    takes: str
    gives: str
    adds: str = ""
    drops: str = ""
    writes: str = ""
    alike: bool = False  # every operand and result has one shape, as for an activation
    checked: bool = False  # Paddle refuses an incoming gradient of another shape
    amend: Amendment | None = None  # corrects each result where the kernel departs from the law


def register(module: str, rows: Mapping[str, Row]) -> None:
    """Give rules to the ops of a module's table. A key has their names, each without `_grad`."""
    for names, row in rows.items():
        for name in names.split():
            defer(f"paddle.{name}_grad", partial(_register, module, f"{name}_grad", row))


def _register(module: str, name: str, row: Row) -> None:
    forward = builtin_rule(f"paddle.{forward_of(name)}")
    law = Law(row, forward)

    def follow(ctx: Context, **given: Any) -> tuple[Any, ...]:
        return law.apply(ctx, given)

    macs = gradient_macs(name, forward, row.gives.split()) if forward else None
    follow.__module__ = module  # the index of rules must lead to the table
    paddle(name, law.signature(), takes_unknown=True, macs=macs)(follow)


def forward_of(name: str) -> str:
    """The name of the forward op, for a gradient op of any order."""
    return re.sub("_?(_double|_triple|_grad)?_grad$", "", name)


def primal_of(name: str) -> str:
    return "_".join([word for word in name.split("_") if word not in _MARKS])


def like(value: Any) -> Any:
    """A tensor or a list of tensors, with other contents."""
    if isinstance(value, tuple):
        return [like(item) for item in value]
    return value.like() if isinstance(value, Tensor) else value


def expect_like(ctx: Context, gradient: Any, primal: Any, *, checked: bool = False) -> None:
    """State that an incoming gradient, or each in a list, has the shape of its primal."""
    if isinstance(gradient, tuple | list) and isinstance(primal, tuple | list):
        for pair in zip(gradient, primal, strict=False):
            expect_like(ctx, *pair, checked=checked)
    elif isinstance(gradient, Tensor) and isinstance(primal, Tensor):
        sizes = [*zip(gradient.shape, primal.shape, strict=False)]
        if gradient.rank != primal.rank:  # Paddle passes a [1] for a scalar, and the like
            sizes = [(gradient.numel, primal.numel)]
        for given, wanted in sizes:
            if given == wanted or _is_scratch(wanted):
                continue
            if checked:
                ctx.require_equal(given, wanted, MATCHES)
            else:
                expect_equal(ctx, given, wanted)


def expect_equal(ctx: Context, given: Dim, wanted: Dim) -> None:
    """The results have their shapes either way, so a branch or a loop may drop this assumption."""
    count = len(ctx.statements)
    ctx.assume(eq(given, wanted), MATCHES)
    ctx.statements[count:] = [s._replace(is_dispensable=True) for s in ctx.statements[count:]]


def _is_scratch(size: object) -> bool:
    return isinstance(size, DimExpr) and any(a.name.startswith(_SCRATCH) for a in size.symbols)


class _Scratch(Context):
    """For running a forward rule. What the forward op requires, its gradient op does not check."""

    __slots__ = ()

    def require(self, condition: Cond, reason: str) -> None:
        if condition is False:
            raise ShapeError(reason)


class Law:
    """The signature and the rule of one gradient op. `forward` is the forward op's rule, if any."""

    def __init__(self, row: Row, forward: Rule | None) -> None:
        self._row, self._forward = row, forward
        self._params = {param.name: param for param in forward.info.params} if forward else {}
        self._own = OpInfo(f"({row.adds})").params
        self._primals = {
            name: "" if row.alike else primal_of(name)
            for name in [entry.rstrip("[]!") for entry in row.takes.split()]
        }
        results = [entry.partition("=")[::2] for entry in row.gives.split()]
        self._results = {
            f"{name}_grad": "" if row.alike else primal_of(source or name)
            for name, source in results
        }

    def signature(self) -> str:
        """Every parameter is optional, since the law does without any of them."""
        row = self._row
        params = [f"{kind} {name} = none" for kind, name in self._parameters()]
        lists = {self._primals[name[:-2]] for name in row.takes.split() if name.endswith("[]")}
        results = [
            f"Tensor{'[]' * (primal in lists)}({name})" for name, primal in self._results.items()
        ]
        written, _, result = row.writes.partition(" -> ")
        result = f"{result}_grad" if result else next(iter(self._results))
        in_place = f" inplace: ({written} -> {result})" if written else ""
        return f"({', '.join([*params, row.adds])}) -> {', '.join(results)}{in_place}"

    def _parameters(self) -> Iterator[tuple[str, str]]:
        for entry in self._row.takes.split():
            param = self._params.get(name := entry.rstrip("[]!"))
            is_mutable = param is not None and param.role is Role.MUTABLE
            yield param.type if param and is_mutable else _KINDS[entry[len(name) :]], name
        taken = {*self._primals, *self._row.drops.split(), *[param.name for param in self._own]}
        for name, param in self._params.items():
            if param.role is Role.ATTRIBUTE and name not in taken:
                yield param.type, name

    def apply(self, ctx: Context, given: Mapping[str, Any]) -> tuple[Any, ...]:
        values: dict[str, Any] = {}  # by primal, the first operand that has it
        incoming = []  # the primals that only a gradient shows
        for name, primal in self._primals.items():
            if given[name] is None:
                continue
            if primal in values:
                expect_like(ctx, given[name], values[primal], checked=self._row.checked)
                continue
            values[primal] = given[name]
            if primal and primal != name and primal not in self._params:
                incoming.append(primal)
        if incoming:
            self._expect_forward_results(ctx, incoming, {**given, **values})
        taken = self._primals.values()
        results = [
            like(values.get(primal)) if primal in taken else self._rerun(ctx, given, values)
            for primal in self._results.values()
        ]
        if amend := self._row.amend:
            results = [amend(ctx, x, given) if isinstance(x, Tensor) else x for x in results]
        return tuple(results)

    def _expect_forward_results(
        self, ctx: Context, incoming: list[str], given: Mapping[str, Any]
    ) -> None:
        if self._forward is None or not self._determines_forward(self._forward, given):
            return
        names = [result.name for result in self._forward.info.results]
        scratch = _Scratch(lambda hint, slot: f"{_SCRATCH}{slot}", ctx.version, len(names))
        scratch.exact = ctx.exact
        results: dict[str, Any] = {}
        with suppress(ShapeError, ModelError, UndecidedError, ArithmeticError):
            made = _run(self._forward, scratch, given)
            results = dict(zip(names, made if isinstance(made, tuple) else [made], strict=False))
        for primal in incoming:
            wanted = results.get(names[0] if len(names) == 1 else primal)
            expect_like(ctx, given[primal], wanted, checked=self._row.checked)

    def _determines_forward(self, forward: Rule, given: Mapping[str, Any]) -> bool:
        """Whether the op has all that the forward rule reads, and sets no attribute besides."""
        for name in forward.arguments:
            param = self._params[name]
            is_lost = given.get(name) is None and name not in self._primals
            if is_lost and param.type not in ("DataType", "Place"):
                return False
        return all(given[p.name] == p.default for p in self._own if p.name not in self._params)

    def _rerun(self, ctx: Context, given: Mapping[str, Any], values: Mapping[str, Any]) -> Any:
        """The second gradient of a linear op is that op again, applied to the incoming gradient."""
        if self._forward is None:
            raise UndecidedError("its forward op has no rule")
        made = _run(self._forward, ctx, {**given, **values})
        return like(made[0] if isinstance(made, tuple) else made)


def _run(forward: Rule, ctx: Context, given: Mapping[str, Any]) -> Any:
    arguments = dict(forward.defaults)
    for name, spelled in forward.arguments.items():
        value = given.get(name)
        if any(isinstance(x, Unknown) for x in (value if isinstance(value, tuple) else [value])):
            raise UndecidedError(f"{name} is not known")
        if value is not None:
            arguments[spelled] = value
        elif forward.info.params[forward.info.index[name]].required:
            raise UndecidedError(f"it lacks the forward op's {name}")
    return forward.function(ctx, **arguments)
