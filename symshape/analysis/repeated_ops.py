"""The same op on the same values gives the same result, so its fresh symbols are equal.

Two `NonZero`s of one mask find the same count, also if each computes the mask for itself. Value
numbering finds such ops: values that must have equal contents get one identity, and ops are
compared by the identities of their operands.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import heappop, heappush

from constraints import DimExpr
from infer_rules import ShapeOrData, Tensor
from infer_rules.core.call import Outcome
from symshape.ir.graph import Op, Value, run_order

Answer = Callable[[Value], ShapeOrData]


def _is_known(x: ShapeOrData) -> bool:
    return type(x) is Tensor and x.data is not None and None not in x.data


class ValueNumbering:
    """It numbers the ops that it is given and their ancestors, and can follow edits."""

    def __init__(self, outcomes: Mapping[Op, Outcome], unrefined: Answer, refined: Answer) -> None:
        self._outcomes, self._unrefined, self._refined = outcomes, unrefined, refined
        self.keys: dict[Op, object] = {}  # None for an op that repeats no other
        self._identities: dict[Value, object] = {}
        self._classes: dict[
            object, dict[Op, None]
        ] = {}  # The first op lends its results' identity.
        # Those ops of a class that make the same kinds of fresh symbol form a group.
        self._group_of: dict[Op, object] = {}
        self._groups: dict[object, set[Op]] = {}
        self._earliest: dict[object, Op] = {}

    def update(self, ops: Iterable[Op]) -> dict[Op, Op | None]:
        """Number new, edited or erased ops.

        For each op whose fresh symbols may be affected, it gives the earlier op that it repeats.
        """
        waiting = self._with_new_ancestors(ops)
        ordered = sorted(waiting, key=run_order, reverse=True)
        affected: list[tuple[object, Op]] = []  # a heap, by the order in which ops run
        regrouped: dict[Op, None] = {}
        while ordered or affected:
            op = ordered.pop() if ordered else heappop(affected)[1]
            waiting.remove(op)
            outcome = self._outcomes.get(op)
            for other in self._renumber(op, outcome):
                if other not in waiting and other in self.keys and other is not op:
                    waiting.add(other)
                    heappush(affected, (run_order(other), other))
            if (outcome and outcome.fresh) or op in self._group_of:
                regrouped[op] = None
        return self._regroup(regrouped)

    def repeated_symbols(self, op: Op, earlier: Op) -> list[tuple[DimExpr, DimExpr]]:
        pairs = zip(self._outcomes[op].fresh, self._outcomes[earlier].fresh, strict=True)
        return [(ours.symbol, theirs.symbol) for ours, theirs in pairs]

    def _with_new_ancestors(self, ops: Iterable[Op]) -> set[Op]:
        found = set(ops)
        stack = [op for op in found if op in self._outcomes]
        while stack:
            for value in filter(None, stack.pop().operands):
                op = value.defining_op
                is_new = op and op not in found and op not in self.keys
                if op and is_new and not _is_known(self._unrefined(value)):
                    found.add(op)
                    stack.append(op)
        return found

    def _identity(self, value: Value | None) -> object:
        """Contents that are known are their own identity, however they came about."""
        if value is None:
            return None
        if _is_known(self._unrefined(value)):
            return self._refined(value)
        return self._identities.get(value, value)

    def _renumber(self, op: Op, outcome: Outcome | None) -> list[Op]:
        """Put the op in its class, or take an erased one out. It gives the affected ops."""
        key, affected, before = None, [], self.keys.pop(op, None)
        identities: Sequence[object] = op.results
        if outcome is not None:
            if not op.regions and (rule := op.call.rule) is not None and not rule.random:
                key = (op.call, *map(self._identity, op.operands))
                members = self._classes.setdefault(key, {})
                members[op] = None
                identities = next(iter(members)).results
                if outcome.copies and self._is_copy(op):
                    identities = (key[1], *identities[1:])
            self.keys[op] = key
        if before is None and identities is op.results:
            return []  # This is the common case: a new op that is like no other.
        if before is not None and before != key:
            members = self._classes[before]
            affected = list(members) if next(iter(members)) is op else []
            del members[op]
            if not members:
                del self._classes[before]
        for value, identity in zip(op.results, identities, strict=True):
            if self._identities.pop(value, value) != identity:
                affected += value.users
            if identity is not value:
                self._identities[value] = identity
        return affected

    def _is_copy(self, op: Op) -> bool:
        if (source := op.operands[0]) is None:
            return False
        for answer in self._unrefined, self._refined:
            x, y = answer(source), answer(op.results[0])
            if not (isinstance(x, Tensor) and isinstance(y, Tensor)) or x.rank != y.rank:
                return False
            if x.like() == y.like():
                return True
        return False

    def _regroup(self, ops: Collection[Op]) -> dict[Op, Op | None]:
        changed: dict[object, list[Op]] = {}  # the groups that ops left or joined, with the latter
        for op in ops:
            if (group := self._group_of.pop(op, None)) is not None:
                self._groups[group].remove(op)
                changed.setdefault(group, [])
            if (key := self.keys.get(op)) is not None and (fresh := self._outcomes[op].fresh):
                self._group_of[op] = group = key, *[each.hint for each in fresh]
                self._groups.setdefault(group, set()).add(op)
                changed.setdefault(group, []).append(op)
        repeats: dict[Op, Op | None] = dict.fromkeys(ops)
        for group, joined in changed.items():
            first = self._earliest.pop(group, None)
            if first is None or first in ops or min([first, *joined], key=run_order) is not first:
                joined = list(self._groups[group])
                first = min(joined, key=run_order, default=None)
            if first is None:
                del self._groups[group]
            else:
                self._earliest[group] = first
                repeats |= {op: None if op is first else first for op in joined}
        return repeats
