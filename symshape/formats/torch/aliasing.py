"""Which tensors an op may write to, and which its results may share memory with.

The graph shows neither: `copy_` into a view changes the view's base, with no edge between them.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from infer_rules.in_place import RESHAPING, works_in_place
from symshape.ir.graph import Value

# These may give back the very tensor that they got, if they have nothing to do.
_MAY_RETURN_OPERAND = frozenset(
    """
    _autocast_to_full_precision _autocast_to_reduced_precision alpha_dropout atleast_1d atleast_2d
    atleast_3d broadcast_tensors cartesian_prod coalesce conj conj_physical contiguous dequantize
    dropout feature_alpha_dropout feature_dropout flatten lift lift_fresh pin_memory positive real
    resolve_conj resolve_neg sum_to_size to to_dense type_as
    """.split()  # noqa: SIM905
)
_VIEWS = frozenset(
    """
    _conj _indices _neg_view _reshape_alias _unsafe_view _values adjoint alias as_strided
    broadcast_to chunk data detach diagonal dsplit einsum expand expand_as hsplit imag indices
    linalg_diagonal mH mT matrix_H meshgrid moveaxis movedim narrow numpy_T permute ravel reshape
    reshape_as select slice slice_inverse split split_with_sizes squeeze swapaxes swapdims t
    tensor_split transpose unbind unflatten unfold unsafe_chunk unsafe_split
    unsafe_split_with_sizes unsqueeze values view view_as view_as_complex view_as_real vsplit
    """.split()  # noqa: SIM905
)
# Parameters that ops update without saying so in their names, if they are in training mode.
UPDATED = frozenset({"running_mean", "running_var", "running_min", "running_max", "noise"})


class Effect(Enum):
    NONE = auto()
    VIEW = auto()  # its results may share memory with the first argument
    SAME = auto()  # they may be that argument itself
    WRITE = auto()  # it writes to the first argument, and gives that back
    RESHAPE = auto()  # it changes the shape of the first argument, and gives that back
    ANY = auto()  # an op outside ATen may write to every operand, and share memory with it


@lru_cache(4096)
def effect_of(op_name: str) -> Effect:
    namespace, _, rest = op_name.partition(".")
    stem = rest.partition(".")[0]
    if namespace != "aten":
        return Effect.NONE if namespace == "python" else Effect.ANY
    if stem in _VIEWS or stem in ("detach_", "requires_grad_"):
        return Effect.VIEW if stem in _VIEWS else Effect.SAME
    if works_in_place(stem):
        return Effect.RESHAPE if stem in RESHAPING else Effect.WRITE
    return Effect.SAME if stem in _MAY_RETURN_OPERAND else Effect.NONE


class Shared:
    """Memory, or a tensor's shape, that several names may stand for."""

    __slots__ = ("changed_at",)

    def __init__(self) -> None:
        self.changed_at = 0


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
