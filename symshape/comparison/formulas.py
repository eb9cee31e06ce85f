"""The condition under which two values have the same shape."""

from __future__ import annotations

from constraints import Cond, all_of, eq, implies
from infer_rules import Null, ShapeOrData, Tensor, TensorArray, TensorList, Unknown
from infer_rules.core.alternatives import Alternatives
from infer_rules.core.fitting import are_same
from infer_rules.core.values import NULL, Maybe


def same_shape_when(old: ShapeOrData, new: ShapeOrData) -> Cond | None:
    """None if too little is known of one of them."""
    parts: list[Cond] = []
    waiting: list[tuple[Cond, ShapeOrData, ShapeOrData]] = [(True, old, new)]
    while waiting:
        when, a, b = waiting.pop()
        if when is False:
            continue
        if cases := _cases(a):
            waiting += [(when & also, x, b) for also, x in cases]
        elif cases := _cases(b):
            waiting += [(when & also, a, x) for also, x in cases]
        elif isinstance(a, Unknown) or isinstance(b, Unknown):
            return None
        elif isinstance(a, Tensor) and isinstance(b, Tensor):
            parts.append(implies(when, are_same(a.shape, b.shape)))
        elif isinstance(a, TensorArray | TensorList) and isinstance(b, TensorArray | TensorList):
            lengths = [x.length if isinstance(x, TensorArray) else len(x.items) for x in (a, b)]
            parts.append(implies(when, eq(*lengths)))
            if (items := _items(a, b)) is None:
                return None
            waiting += [(when & (lengths[0] >= 1), x, y) for x, y in items]
        else:
            parts.append(implies(when, isinstance(a, Null) and isinstance(b, Null)))
    return all_of(parts)


def _cases(x: ShapeOrData) -> list[tuple[Cond, ShapeOrData]]:
    if isinstance(x, Maybe):
        return [(eq(x.present, 1), x.content), (eq(x.present, 0), NULL)]
    return list(x.cases) if isinstance(x, Alternatives) else []


def _items(
    a: TensorArray | TensorList, b: TensorArray | TensorList
) -> list[tuple[ShapeOrData, ShapeOrData]] | None:
    """The items that stand at one place. An array's `element` stands at every place."""
    if a.items is not None and b.items is not None:
        return list(zip(a.items, b.items, strict=False))
    ours, theirs = ([getattr(x, "element", None)] if x.items is None else x.items for x in (a, b))
    pairs = [(x, y) for x in ours for y in theirs if x and y]
    return pairs if len(pairs) == len(ours) * len(theirs) else None
