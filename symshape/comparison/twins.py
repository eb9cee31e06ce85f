"""Ops that do the same to the same values in both models.

No formula gives a size that depends on contents, or what an op without a rule does. Yet if both
models compute it in one way, it is the same in both. Value numbering across the two finds that.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from constraints import Cond, Dim, substitute, symbol
from infer_rules import ShapeOrData, Tensor, Trait
from infer_rules.core.context import Fresh
from symshape.comparison.side import Side
from symshape.ir.graph import Block, Op, Value


class _Stored:
    """A part of a file that was not read, such as a weight. It is compared as it is stored."""

    def __init__(self, source: object) -> None:
        self._source = source

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Stored) and (self._source == other._source) is True


class Numbering:
    """A number for each op and value. Those with one number in two numberings are twins."""

    def __init__(self, side: Side, other: Numbering | None = None) -> None:
        self._side, self._other = side, other
        self._table: dict[Hashable, int] = other._table if other else {}
        self.ops: dict[Op, int] = {}
        self._values: dict[Value, int] = {}
        self._draws: Counter[Hashable] = Counter()
        self._fresh: defaultdict[Op, list[Fresh]] = defaultdict(list)
        self._makers: dict[int, Op] = {}
        # The other model's symbol for each fresh symbol that has a twin, or else one of its own.
        self._renamed: dict[str, Dim] = {}
        if side.clash is None:
            self._number_all()

    def size(self, size: Dim) -> Dim:
        return substitute(size, self._renamed)

    def condition(self, condition: Cond) -> Cond:
        return condition if isinstance(condition, bool) else substitute(condition, self._renamed)

    def value(self, value: Value | None) -> int | None:
        return self._values.get(value) if value else None

    def _number(self, *key: Hashable) -> int:
        return self._table.setdefault(key, len(self._table))

    def _number_all(self) -> None:
        side = self._side
        for name, (fresh, op) in side.refinement.fresh.items():
            self._fresh[op].append(fresh)
            if self._other and (atom := fresh.symbol.atom):
                self._renamed[name] = symbol(f"{name}'", atom.lo, atom.hi)
        for name, value in side.program.inputs.items():
            # The weights of a default that is frozen are not compared, so they have no twin.
            self._values[value] = self._identity(value, "input", side.view.places.get(name, value))
        for item, depth in _inner_first(side.program.block):
            if isinstance(item, Block):
                self._number_block(item, depth)
            else:
                self._number_op(item, depth)

    def _number_block(self, block: Block, depth: int) -> None:
        for place, value in enumerate(block.arguments if depth else ()):
            self._values[value] = self._number("argument", depth, place)
        for value in block.constants:
            stored = value.name, value.declared, _Stored(value.source)
            self._values[value] = self._identity(value, "constant", *stored)

    def _number_op(self, op: Op, depth: int) -> None:
        answers = list(map(self._answer, op.results))
        key = self._key(op, answers)
        if (rule := op.call.rule) is None or rule.random:  # Two draws in one model may differ.
            self._draws[key] += 1
            key = key, self._draws[key]
        self.ops[op] = number = self._number(key)
        if op in self._fresh:
            self._makers.setdefault(number, op)
            self._share_symbols(op, number)
        for place, value in enumerate(op.results):
            self._values[value] = self._identity(value, number, place)
        if not depth and self._is_copy(op, answers):
            self._values[op.results[0]] = self._values[op.operands[0]]  # type: ignore[index]

    def _key(self, op: Op, answers: list[ShapeOrData | None]) -> Hashable:
        operands = tuple(map(self.value, op.operands))
        # These do the same however their target is spelled.
        shaping = op.traits & (Trait.RESHAPE | Trait.EXPAND)
        x = answers[0] if shaping else None
        if isinstance(x, Tensor) and op not in self._fresh and self._is_comparable(op.block, x):
            return shaping, operands[0], x.like().mapped(self.size)
        attributes = sorted(op.attributes.items())
        is_unread = any(x is None or (type(x) is Tensor and not x.data) for _, x in attributes)
        regions = [
            (
                region.name,
                tuple(map(self.value, region.block.results)),
                frozenset(self.ops[o] for o in region.block.ops if Trait.PURE not in o.traits),
            )
            for region in op.regions
        ]
        return (
            op.name,
            op.call.version,
            repr(attributes),
            _Stored(op.source) if is_unread and not op.regions and self._reads_file(op) else None,
            operands or tuple([getattr(x, "shape", None) for x in answers]),
            len(op.results),
            *regions,
        )

    @staticmethod
    def _reads_file(op: Op) -> bool:
        return op.call.rule is None or any(type(x) is Tensor for x in op.attributes.values())

    def _answer(self, value: Value) -> ShapeOrData | None:
        refinement = self._side.refinement
        return refinement.answer(value) if refinement.covers(value) else None

    def _is_comparable(self, block: Block, x: Tensor) -> bool:
        """The symbols that an op with regions makes are matched only after its regions."""
        known = self._side.analysis.symbols.by_name
        return not block.parent or all(a.name in known for f in x.formulas() for a in f.symbols)

    def _identity(self, value: Value, *origin: Hashable) -> int:
        """Contents that are known are their own identity, however they came about."""
        x = self._answer(value)
        if type(x) is not Tensor or x.data is None or None in x.data:
            return self._number(*origin)
        if not self._is_comparable(value.block, x):
            return self._number(*origin)
        x = x.mapped(self.size)
        items = [repr(item) if isinstance(item, float) else item for item in x.data or ()]
        return self._number(x.dtype, x.shape, *items)

    def _is_copy(self, op: Op, answers: list[ShapeOrData | None]) -> bool:
        if not self._side.refinement.outcomes[op].copies or op.operands[0] is None:
            return False
        x, y = self._answer(op.operands[0]), answers[0]
        return isinstance(x, Tensor) and isinstance(y, Tensor) and x.like() == y.like()

    def _share_symbols(self, op: Op, number: int) -> None:
        if self._other is None or (twin := self._other._makers.get(number)) is None:
            return
        ours, theirs = self._fresh[op], self._other._fresh[twin]
        if [_kind(fresh) for fresh in ours] == [_kind(fresh) for fresh in theirs]:
            self._renamed |= {str(a.symbol): b.symbol for a, b in zip(ours, theirs, strict=True)}


def _kind(fresh: Fresh) -> object:
    return fresh.hint, fresh.reason, fresh.per_trip


def _inner_first(top: Block) -> Iterator[tuple[Block | Op, int]]:
    """Each block before its ops, and each op after those inside it, with how deep they lie."""
    stack: list[tuple[Block | Op, int, bool]] = [(top, 0, False)]
    while stack:
        item, depth, is_entered = stack.pop()
        if isinstance(item, Block):
            stack += [(op, depth, not op.regions) for op in reversed(item.ops)]
        elif not is_entered:
            stack.append((item, depth, True))
            stack += [(region.block, depth + 1, False) for region in reversed(item.regions)]
            continue
        yield item, depth
