"""Values, ops, blocks and regions. Change them only through `Program` and `Builder`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from symshape.ir.pickling import Node

if TYPE_CHECKING:
    from fractions import Fraction

    from infer_rules import ShapeOrData, Trait
    from infer_rules.core.call import Call


class Value(Node):
    """An op's result, a block's argument, an input or a constant. It is assigned once."""

    __slots__ = ("_users", "block", "declared", "defining_op", "name", "source", "yielded_by")

    def __init__(
        self,
        name: str,
        block: Block,
        defining_op: Op | None = None,
        declared: ShapeOrData | None = None,
        source: Any = None,
    ) -> None:
        self.name = name  # empty for a result that the file leaves out
        self.block = block
        self.defining_op = defining_op
        self.declared = declared  # what an input or a constant is
        self.source = source  # where it stands in the file, for the writer
        self._users: list[Op] | Op | None = None  # Most values have one, and never need a list.
        self.yielded_by: tuple[Block, ...] = ()  # the blocks that have it among their results

    @property
    def users(self) -> list[Op]:
        """The ops that read the value. An op stands here once for each operand that it is."""
        if not isinstance(self._users, list):
            self._users = [self._users] if self._users else []
        return self._users

    @users.setter
    def users(self, users: list[Op]) -> None:
        self._users = users

    def __repr__(self) -> str:
        return f"Value({self.name!r})"

    def top_block(self) -> Block | None:
        return (self.defining_op or self.block).top_block()


class Op(Node):
    """One operation. An operand that is left out is None."""

    __slots__ = (
        "block",
        "call",
        "id",
        "label",
        "operands",
        "position",
        "regions",
        "results",
        "source",
    )
    block: Block
    call: Call
    id: int  # never changes, and is never given to another op
    label: str  # the node's name, or the layer that made the op
    operands: tuple[Value | None, ...]
    position: int | Fraction  # the ops of a block run in this order
    regions: tuple[Region, ...]
    results: tuple[Value, ...]
    source: Any

    @property
    def name(self) -> str:
        """The dialect and the kind of op, as in `onnx.Relu`."""
        return self.call.name

    @property
    def attributes(self) -> Mapping[str, Any]:
        return self.call.attributes

    @property
    def traits(self) -> Trait:
        """What the op's rule declares about it. An op without a rule has no trait."""
        return self.call.traits

    @property
    def arms(self) -> list[Region]:
        """A branch's region for a true condition, then the other. A file may have either first."""
        return sorted(self.regions, key=lambda arm: arm.name == "else_branch")

    def __repr__(self) -> str:
        results = ", ".join(value.name for value in self.results[:2] if value.name)
        where = ", ".join(filter(None, (self.label, results and f"giving {results}")))
        return f"{self.name} ({where})" if where else self.name

    def top_block(self) -> Block | None:
        return self.block.top_block() if self in self.block else None

    def blocks(self) -> Iterator[Block]:
        """The blocks inside this op, at any depth."""
        stack = [region.block for region in reversed(self.regions)]
        while stack:
            yield (block := stack.pop())
            stack += [inner.block for op in reversed(block.ops) for inner in reversed(op.regions)]

    def captures(self) -> list[Value]:
        """The values from outside that the op's regions read."""
        blocks = dict.fromkeys(self.blocks())
        read = [value for block in blocks for op in block.ops for value in op.operands]
        read += [value for block in blocks for value in block.results]
        return [value for value in dict.fromkeys(read) if value and value.block not in blocks]

    def reads(self) -> Sequence[Value | None]:
        """Everything that the op depends on."""
        return (*self.operands, *self.captures()) if self.regions else self.operands

    def ancestor_in(self, block: Block) -> Op | None:
        """The op of that block which is this op or holds it."""
        op: Op | None = self
        while op is not None and op.block is not block:
            op = op.block.parent
        return op


def run_order(op: Op) -> tuple[int | Fraction, int]:
    return op.position, op.id


class Block(Node):
    """Ops in the order in which they run, between the block's arguments and its results."""

    __slots__ = (
        "_members",
        "_ops",
        "_sorted",
        "arguments",
        "constants",
        "parent",
        "results",
        "room",
        "source",
    )

    def __init__(self, source: Any = None) -> None:
        self.arguments: list[Value] = []
        self.constants: list[Value] = []
        self.results: tuple[Value, ...] = ()
        self.parent: Op | None = None
        self.source = source
        self.room: dict[Op, Fraction] = {}  # the free positions before an op that has moved
        self._members: dict[Op, None] = {}
        self._ops: tuple[Op, ...] | None = None
        self._sorted = True

    @property
    def ops(self) -> tuple[Op, ...]:
        """A snapshot, so it is safe to edit the program while going through it."""
        if self._ops is None:
            if not self._sorted:
                self._members = dict.fromkeys(sorted(self._members, key=run_order))
            self._ops, self._sorted = tuple(self._members), True
        return self._ops

    def __contains__(self, op: Op) -> bool:
        return op in self._members

    def top_block(self) -> Block | None:
        block = self
        while (op := block.parent) is not None:
            if op not in op.block:
                return None
            block = op.block
        return block

    def set_results(self, results: Iterable[Value]) -> None:
        for value in self.results:
            value.yielded_by = tuple([block for block in value.yielded_by if block is not self])
        self.results = tuple(results)
        for value in dict.fromkeys(self.results):
            value.yielded_by += (self,)

    def append(self, op: Op) -> None:
        self._members[op] = None
        self._ops = None

    def remove(self, op: Op) -> None:
        del self._members[op]
        self.room.pop(op, None)
        self._ops = None

    def reorder(self) -> None:
        """Note that positions have changed."""
        self._ops, self._sorted = None, False

    def with_inner_blocks(self) -> list[Block]:
        """This block, and then those inside it at any depth."""
        return [self, *[inner for op in self.ops if op.regions for inner in op.blocks()]]

    def walk(self) -> Sequence[Op]:
        """Every op at any depth, each before the ops inside it."""
        if not any(map(attrgetter("regions"), self.ops)):
            return self.ops
        found, stack = [], list(reversed(self.ops))
        while stack:
            found.append(op := stack.pop())
            for region in reversed(op.regions):
                stack += reversed(region.block.ops)
        return found


class Region(Node):
    """A branch's arm or a loop's body. It is always one block."""

    __slots__ = ("block", "name")

    def __init__(self, name: str, block: Block) -> None:
        self.name = name  # empty if the format tells regions apart by their order
        self.block = block

    def top_block(self) -> Block | None:
        return self.block.top_block()
