"""The stacks on which a branch or a loop saves values for its backward pass.

One op in the forward region pushes a tuple each time that it runs, and one op in the backward
region pops it. So all that matters of a stack is what its tuples look like. The reader makes the
stack, its inlet and its outlet one variable, and gives the push a result: the stack after it.
"""

from __future__ import annotations

from collections.abc import Iterable, Set
from math import inf

from constraints import Dim, DimExpr, Rewriter, symbol
from infer_rules import (
    Context,
    DType,
    ModelError,
    Null,
    ShapeError,
    ShapeOrData,
    Tensor,
    Trait,
    Unknown,
    paddle,
)
from infer_rules.core.values import ITEM_MARK, NULL, DimMap


class Stack(Null):
    """To every op but a pop, a stack holds no tensor.

    `saved` describes each tuple, and is None if nothing is pushed. It may name the symbols in
    `varying`, which stand for other numbers in each tuple.
    """

    __slots__ = ("saved", "varying")

    def __init__(
        self, saved: Iterable[ShapeOrData] | None = None, varying: Iterable[DimExpr] = ()
    ) -> None:
        self.saved = None if saved is None else tuple(saved)
        self.varying = tuple(varying)
        self._identify(self.saved, self.varying)

    def __reduce__(self) -> tuple[object, ...]:
        return Stack, self._fields

    def __repr__(self) -> str:
        return "stack"

    def mapped(self, change: DimMap) -> Stack:
        return Stack(self.saved and [value.mapped(change) for value in self.saved], self.varying)

    def leaving(self, inner: Set[str]) -> Stack:
        """The stack outside a loop, whose `inner` symbols had other values on each trip."""
        atoms = {atom.name: atom for formula in self.formulas() for atom in formula.symbols}
        marked = {
            name: varying_symbol(name, atoms[name].lo, atoms[name].hi)
            for name in sorted(atoms.keys() & inner)
        }
        return Stack(self.mapped(Rewriter(marked)).saved, [*self.varying, *marked.values()])


def varying_symbol(name: str, lo: float = 0, hi: float = inf) -> DimExpr:
    return symbol(f"{ITEM_MARK}{name}", lo, hi)


@paddle("cf.stack_create", "() -> Value(stack), Value(inlet), Value(outlet)")
def stack_create(ctx: Context) -> tuple[Stack, ...]:
    return (Stack(),) * 3


@paddle(
    "cf.tuple_push",
    "(Value inlet, Value[] values = none) -> Value(stack) inplace: (inlet -> stack)",
    takes_unknown=True,
    traits=Trait.WRITES_OPERAND,
)
def tuple_push(ctx: Context, values: tuple[ShapeOrData | None, ...]) -> Stack:
    return Stack([value or NULL for value in values])


@paddle("cf.tuple_pop", "(Value outlet) -> Value[](values)", takes_unknown=True)
def tuple_pop(ctx: Context, outlet: ShapeOrData) -> list[ShapeOrData]:
    if isinstance(outlet, Unknown):
        return [outlet.like()] * ctx.result_count
    if not isinstance(outlet, Stack):
        raise ModelError(f"its operand must be a stack, not {outlet!r}")
    if outlet.saved is None:
        raise ShapeError("it pops from a stack on which nothing is pushed")
    if len(outlet.saved) != ctx.result_count:
        raise ModelError(f"it pops {ctx.result_count} values of a tuple of {len(outlet.saved)}")
    rewrite = Rewriter({str(number): _fresh_for(ctx, number) for number in outlet.varying})
    return [value.mapped(rewrite) for value in outlet.saved]


def _fresh_for(ctx: Context, number: DimExpr) -> Dim:
    lo, hi = [None if abs(end) == inf else int(end) for end in (number.lo, number.hi)]
    return ctx.fresh("saved", "a number that the forward pass saved", lo, hi)


@paddle("cf.has_elements", "(Value stack)", takes_unknown=True)
def has_elements(ctx: Context) -> Tensor:
    return Tensor((1,), DType.BOOL)


@paddle("builtin.flag", "(Tensor x)")
def flag(ctx: Context, x: Tensor) -> Tensor:
    """The reader adds this op, so that a branch and its gradient are seen to take the same arm."""
    if x.data is not None or x.numel != 1:
        return x
    return Tensor(x.shape, x.dtype, [ctx.fresh("flag", "which arm a branch takes", 0, 1)])
