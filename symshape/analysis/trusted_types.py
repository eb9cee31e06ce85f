"""Results for an op without a rule, from the types that the file declares, if the user asks."""

from __future__ import annotations

from collections.abc import Mapping

from constraints import Dim, eq, substitute, symbol_names
from infer_rules import Context, ShapeOrData, Tensor, Unknown
from infer_rules.core.call import Namer, Outcome, finished
from infer_rules.core.values import UnknownKind
from symshape.ir.graph import Op, Value
from symshape.ir.program import Program
from symshape.support.text import clipped


def declared_outcome(
    op: Op, program: Program, pinned: Mapping[Value, ShapeOrData], name: Namer
) -> Outcome:
    """Each declared result comes with an assumption.

    No condition on sizes can say that a declaration is true, so a flag stands for that.
    """
    ctx, cause = Context(name, op.call.version, len(op.results)), f"{op.name} has no rule"
    sizes = _Sizes(ctx, program, pinned)
    results: list[ShapeOrData] = []
    for value in op.results:
        claim = program.claims.get(value)
        if claim is None or claim.sizes is None or claim.dtype is None:
            results.append(Unknown(cause, claim.dtype if claim else None, UnknownKind.NO_RULE))
            continue
        result = Tensor(map(sizes.of, claim.sizes), claim.dtype)
        subject = clipped(value.name)
        is_right = ctx.fresh("as_declared", f"whether the file is right about {subject}", 0, 1)
        ctx.assume(eq(is_right, 1), f"{subject} is {clipped(repr(result))}, as the file declares")
        results.append(finished(ctx, result))
    is_unknown = any(isinstance(result, Unknown) for result in results)
    statements, fresh = tuple(ctx.statements), tuple(ctx.fresh_symbols)
    return Outcome(tuple(results), statements, fresh, cause=cause * is_unknown)


class _Sizes:
    """The size for each label on the results of one op."""

    def __init__(self, ctx: Context, program: Program, pinned: Mapping[Value, ShapeOrData]) -> None:
        self._ctx, self._symbols = ctx, program.symbols
        self._of_inputs = _current_sizes(program, pinned)
        self._own: dict[str, Dim] = {}

    def of(self, label: int | str | None) -> Dim:
        if label is None or self._symbols.is_unnamed(label):
            return self._new()
        if isinstance(label, int):
            return label
        if (name := self._symbols.name_for(label)) in self._of_inputs:
            return self._of_inputs[name]
        formula = self._symbols.formula(label)
        if formula is not None and self._of_inputs.keys() >= set(symbol_names(formula)):
            size = substitute(formula, self._of_inputs)
            if (size >= 0) is not False:
                return size
        if label not in self._own:
            self._own[label] = self._new()
        return self._own[label]

    def _new(self) -> Dim:
        return self._ctx.fresh("size", "a size that the file leaves open")


def _current_sizes(program: Program, pinned: Mapping[Value, ShapeOrData]) -> dict[str, Dim]:
    """What the user has made of each symbol of the file's inputs, unless its axes now differ."""
    found: dict[str, set[Dim]] = {}
    for value in program.inputs.values():
        before, now = value.declared, pinned.get(value, value.declared)
        if isinstance(before, Tensor) and isinstance(now, Tensor):
            for old, new in zip(before.shape, now.shape, strict=False):
                if not isinstance(old, int):
                    found.setdefault(str(old), set()).add(new)
    return {name: sizes.pop() for name, sizes in found.items() if len(sizes) == 1}
