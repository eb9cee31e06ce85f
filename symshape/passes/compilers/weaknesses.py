"""A weakness is a form of an op that a compiler fails on, with the rewrite that avoids it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from symshape import Op, Program, Value
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, varies
from symshape.passes.facts import Facts
from symshape.passes.size_builder import NotComputableError

# It builds values equal to the op's results, or gives None if the op has to stay.
Rewrite: TypeAlias = Callable[[Op, Facts, CompilerSizeBuilder], Sequence[Value] | None]


class Remedy(NamedTuple):
    rewrite: Rewrite
    title: str  # the words under which its count is reported


def always(op: Op, facts: Facts) -> bool:
    return True


def has_varying_shape(op: Op, facts: Facts) -> bool:
    """Whether a size of the first operand is not a constant."""
    x = facts.tensor(op.operands[0])
    return x is None or varies(x.shape)


def gives_indices(op: Op, facts: Facts) -> bool:
    return len(op.results) > 1


def is_computed(value: Value | None, facts: Facts) -> bool:
    """Whether this operand is given, and its contents are known only at run time."""
    data = getattr(facts.tensor(value), "data", None)
    is_constant = data is not None and all(isinstance(item, int | float) for item in data)
    return value is not None and not is_constant


def has_computed_operand(op: Op, facts: Facts) -> bool:
    """Whether an operand after the first is known only at run time."""
    return any(is_computed(value, facts) for value in op.operands[1:])


@dataclass(frozen=True)
class Weakness:
    kinds: str  # the types of the ops, with spaces between them
    applies: Callable[[Op, Facts], bool]
    cause: str
    remedy: Remedy | None = None

    def found_in(self, ops: Iterable[Op], facts: Facts) -> list[Op]:
        """An op whose contents are known is left out, since folding will take it away."""
        names = {f"onnx.{kind}" for kind in self.kinds.split()}
        named = (op for op in ops if op.name in names and op.results)
        return [op for op in named if not facts.contents(op.results[0]) and self.applies(op, facts)]

    def avoid(self, program: Program, facts: Facts, sizes: CompilerSizeBuilder) -> int:
        """The pass. Every rewrite may use Range, so an older model is left as it is."""
        avoided = 0
        for op in self.found_in(program.ops, facts) if sizes.has_range else ():
            is_read = any(value.users or value.yielded_by for value in op.results)
            if is_read and (results := self._rewritten(op, facts, sizes)):
                for old, new in zip(op.results, results, strict=False):
                    facts.describe(new, facts.tensor(old))
                    sizes.move_sources(old, new)
                    program.replace_all_uses(old, new)
                avoided += 1
        return avoided

    def _rewritten(
        self, op: Op, facts: Facts, sizes: CompilerSizeBuilder
    ) -> Sequence[Value] | None:
        """A size may have a source while a formula made from it has none. The op then stays."""
        try:
            return self.remedy.rewrite(op, facts, sizes) if self.remedy else None
        except NotComputableError:
            return None
