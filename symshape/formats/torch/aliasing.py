"""Which tensors an op may write to, and which its results may share memory with.

The graph shows neither: `copy_` into a view changes the view's base, with no edge between them.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from infer_rules import Trait
from infer_rules.core.registry import Rule, traits_of
from infer_rules.in_place import RESHAPING, works_in_place
from symshape.ir.graph import Value

# Parameters that ops update without saying so in their names, if they are in training mode.
UPDATED = frozenset({"running_mean", "running_var", "running_min", "running_max", "noise"})
# In the results of these ops, several elements may lie at one address.
OVERLAPPING = frozenset(
    {"as_strided", "as_strided_", "empty_strided", "new_empty_strided", "set_", "unfold"}
    | {"broadcast_tensors", "broadcast_to", "expand", "expand_as", "meshgrid"}
)


class Effect(Enum):
    NONE = auto()
    VIEW = auto()  # its results may share memory with its first tensor argument
    SAME = auto()  # they may be that argument itself
    WRITE = auto()  # it writes to that argument, and gives it back
    RESHAPE = auto()  # it changes the shape of that argument, and gives it back
    ANY = auto()  # it may write to every argument, and give any back


@lru_cache(4096)
def effect_of(name: str, rule: Rule | None) -> Effect:
    """A built-in rule's traits are tested against PyTorch. Of any other op the worst is assumed."""
    namespace, _, rest = name.partition(".")
    stem, traits = rest.partition(".")[0], traits_of(rule) if rule else Trait.NONE
    if namespace == "python":
        return Effect.NONE
    if namespace == "aten" and works_in_place(stem):
        return Effect.RESHAPE if stem in RESHAPING else Effect.WRITE
    if Trait.WRITES_OPERAND in traits or (rule is None and namespace != "aten"):
        return Effect.ANY
    if not is_described(rule) or Trait.MAY_RETURN_OPERAND in traits:
        return Effect.SAME
    return Effect.VIEW if traits & (Trait.VIEW | Trait.MAY_VIEW) else Effect.NONE


def is_described(rule: Rule | None) -> bool:
    """If not, the op's effect may concern any of its arguments, and not just the first."""
    return rule is not None and rule.is_builtin


class Shared:
    """Memory, or a tensor's shape, that several names may stand for."""

    __slots__ = ("changed_at",)

    def __init__(self) -> None:
        self.changed_at = 0


class Overlap(Shared):
    """Marks the memory of a tensor whose elements may overlap, and so that of all its views."""

    __slots__ = ()


class Sharing(NamedTuple):
    memory: frozenset[Shared]
    shape: frozenset[Shared]


class Variable:
    """A Python object of the running program. An in-place op gives it a new value."""

    __slots__ = ("_sharing", "read_at", "value")

    def __init__(self, value: Value, now: int, sharing: Sharing | None = None) -> None:
        self.value, self.read_at, self._sharing = value, now, sharing

    @property
    def sharing(self) -> Sharing:
        if self._sharing is None:  # most tensors are never viewed or written, and need none
            self._sharing = Sharing(frozenset([Shared()]), frozenset([Shared()]))
        return self._sharing

    def share(self, sharing: Sharing) -> None:
        self._sharing = sharing

    def changes(self) -> tuple[bool, bool]:
        """Whether its contents, and its shape, may have changed since `value` was made."""
        if self._sharing is None:
            return False, False
        memory, shape = self._sharing
        return changed_since(memory, self.read_at), changed_since(shape, self.read_at)


def changed_since(group: Iterable[Shared], time: int) -> bool:
    return any(shared.changed_at > time for shared in group)


def shared_with(sources: list[Variable], *, may_be_same: bool = False) -> Sharing:
    """For a result that may share memory with any of these, and perhaps be one of them."""
    memory = frozenset().union(*[x.sharing.memory for x in sources])
    shape = frozenset().union(*[x.sharing.shape for x in sources if may_be_same])
    return Sharing(memory or frozenset([Shared()]), shape or frozenset([Shared()]))
