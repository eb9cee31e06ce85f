"""A whole program, and the verbs that edit it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from weakref import WeakSet

from infer_rules import DType, ModelError, ShapeOrData
from infer_rules.core.call import NEWEST, Call
from infer_rules.core.signature import Role
from infer_rules.core.tallies import Histogram
from symshape.ir.graph import Block, Op, Region, Value
from symshape.ir.ordering import check_visible, hoist, to_hoist
from symshape.ir.pickling import link, unlinked
from symshape.ir.symbols import InputSymbols
from symshape.support.text import no_such

if TYPE_CHECKING:
    import networkx as nx

    from symshape.ir.guards import Guards


class Claim(NamedTuple):
    """A type that the file declares for a computed value. It is checked, and never used."""

    sizes: tuple[int | str | None, ...] | None
    dtype: DType | None


class Observer(Protocol):
    """Hears of every edit."""

    def changed(self, op: Op) -> None: ...
    def erased(self, op: Op) -> None: ...
    def extended(self) -> None: ...


class Program:
    """A tensor program. Get one from `symshape.load` or from a `Builder`."""

    # A reader sets this if it can count, on demand, the elements of a constant that it left unread.
    histogram: Callable[[Program, Value], Histogram | None] | None = None
    # And this if the file tells what its exporter assumed. Inference never calls it.
    read_guards: Callable[[Program], Guards] | None = None

    def __init__(self, dialect: str = "", source: Any = None, path: Path | None = None) -> None:
        self.block = Block()
        self.inputs: dict[str, Value] = {}
        self.dialect, self.source, self.path = dialect, source, path
        self.output_names: list[str] = []  # one for each of the block's results
        self.versions: dict[str, int] = {}  # opsets, by the prefix of their ops' names
        self.symbols = InputSymbols()
        self.claims: dict[Value, Claim] = {}
        # For each result that a loop stacks, the sizes of a layer known before a run.
        self.static_layers: dict[Value, tuple[int | None, ...] | None] = {}
        self.defaults: dict[Value, ShapeOrData] = {}  # of the inputs that may be left out
        self.declarations: list[str] = []  # conditions that travel with the model
        self.retuned: dict[Op, list[str]] = {}  # the attributes that were set, for the writer
        self.warnings: list[str] = []
        self.observers: WeakSet[Observer] = WeakSet()
        self.shared_analysis: Any = None
        self.is_edited = False  # since it was read
        self._calls: dict[object, Call] = {}
        # The call of each op that was ever added, erased ones too. Ids count from 1.
        self.calls_by_id: list[Call] = []
        self._name_count = 0
        self._names: dict[str, Value] | None = None

    def __getstate__(self) -> tuple[object, ...]:
        """Analyses stay behind."""
        claims = {value: claim for value, claim in self.claims.items() if self.holds(value)}
        fields = vars(self) | dict.fromkeys(["observers", "shared_analysis", "_names"])
        inner, links = unlinked(self.block, self.source)
        return inner, fields | {"claims": claims}, links

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, fields, links = state
        vars(self).update(fields, observers=WeakSet())
        link(links, self.source)

    @property
    def ops(self) -> tuple[Op, ...]:
        """The top-level ops in order. It is a snapshot: editing while iterating is safe."""
        return self.block.ops

    @property
    def outputs(self) -> dict[str, Value]:
        return dict(zip(self.output_names, self.block.results, strict=True))

    def walk(self) -> Sequence[Op]:
        """Every op, those inside regions too."""
        return self.block.walk()

    def values(self) -> list[Value]:
        """Every value that has a name: the top level's in order, then those inside regions."""
        found: list[Value] = []
        for block in self.block.with_inner_blocks():
            found += [value for value in block.arguments if value.name]
            found += block.constants
            found += [value for op in block.ops for value in op.results if value.name]
        return found

    def by_name(self) -> dict[str, Value]:
        """Every value. Regions may use a name again, and then it goes on as `y#2`, `y#3`."""
        values = self.values()
        found = {value.name: value for value in values}
        if len(found) < len(values):
            found, seen = {}, dict.fromkeys(found, 0)
            for value in values:
                name = value.name
                while name in found:
                    seen[value.name] += 1
                    name = f"{value.name}#{seen[value.name] + 1}"
                found[name] = value
        return found

    def names(self) -> dict[str, Value]:
        if self._names is None:
            self._names = self.by_name() | self.inputs | self.outputs
        return self._names

    def value(self, name: str) -> Value:
        """The value, input or output of this name."""
        if (found := self.names().get(name)) is None:
            raise ModelError(no_such("value", name, self.names()))
        return found

    def to_networkx(self) -> nx.MultiDiGraph[Op | Value]:
        """Values and ops as nodes. An edge's key is the number of the operand or the result."""
        from symshape.ir.networkx_graph import graph_of  # networkx is slow to import

        return graph_of(self.values(), self.walk())

    # ---- construction, for readers and the builder

    def call(
        self, name: str, attributes: dict[str, Any], result_count: int, version: int | None = None
    ) -> Call:
        """The one Call for all the ops of this kind. Attribute values must be hashable."""
        if version is None:
            version = self.versions.get(name.rpartition(".")[0], NEWEST)
        # The types keep 1, 1.0 and True apart.
        key = (name, result_count, version, *attributes.items(), *map(type, attributes.values()))
        if (call := self._calls.get(key)) is None:
            call = Call(name, MappingProxyType(attributes), result_count, version)
            self._calls[key] = call
        return call

    def calls(self) -> Iterable[Call]:
        return self._calls.values()

    def append(
        self,
        block: Block,
        call: Call,
        operands: tuple[Value | None, ...],
        names: Sequence[str],
        label: str = "",
        source: Any = None,
        regions: tuple[Region, ...] = (),
    ) -> Op:
        """Add an op at the end of a block, with results of these names."""
        op = Op()
        self.calls_by_id.append(call)
        op.id = op.position = len(self.calls_by_id)
        op.block, op.call, op.operands = block, call, operands
        op.label, op.source, op.regions = label, source, regions
        if len(names) == 1:
            op.results = (Value(names[0], block, op),)
        else:
            op.results = tuple([Value(name, block, op) for name in names])
        for operand in operands:
            if operand and operand._users is None:
                operand._users = op
            elif operand:
                operand.users.append(op)
        for region in regions:
            region.block.parent = op
        block.append(op)
        return op

    def new_name(self, stem: str) -> str:
        while True:
            self._name_count += 1
            if (name := f"{stem}_{self._name_count}") not in self.names():
                return name

    def renamed(self) -> None:
        self._names = None

    def added(self, values: Iterable[Value], block: Block, op: Op | None = None) -> None:
        """Announce values that were added to a program already in use, and their op."""
        self.is_edited = True
        if self._names is not None:
            self._names.update({value.name: value for value in values})
        for observer in self.observers:
            observer.extended()
        if (changed := op or block.parent) is not None:
            self._changed(changed)

    # ---- edits

    def set_operand(self, op: Op, index: int, value: Value | None) -> None:
        """Make `value` an operand. If it is computed after the op, its ancestors move up."""
        self._check(op)
        if not 0 <= index < len(op.operands):
            raise ModelError(f"{op} has no operand {index}")
        if value is not None:
            self.move_before(*self._placement(value, op))
            value.users.append(op)
        if (old := op.operands[index]) is not None:
            old.users.remove(op)
        op.operands = (*op.operands[:index], value, *op.operands[index + 1 :])
        self._changed(op)

    def replace_all_uses(self, old: Value, new: Value) -> None:
        """Make every reader of `old` read `new`, outputs too.

        The op that defines `new` keeps reading `old`, so an op can be put behind a value.
        """
        if old is new:
            return
        self._check(old)
        self._check(new)
        users = [op for op in dict.fromkeys(old.users) if op is not new.defining_op]
        yielding = old.yielded_by
        for block in yielding:
            check_visible(new, block)
        holders = [block.parent for block in yielding if block.parent and block is not new.block]
        for op in *users, *holders:
            self._placement(new, op)  # every check comes before any change
        for op in *users, *holders:
            self.move_before(*self._placement(new, op))
        self.is_edited = True
        for op in users:
            self._rewire(op, [new if operand is old else operand for operand in op.operands])
        for block in yielding:
            block.set_results([new if result is old else result for result in block.results])
            if block.parent is not None:
                self._changed(block.parent)
            elif self._names is not None:
                moved = {name: new for name, value in self.outputs.items() if value is new}
                self._names.update(moved)

    def set_attribute(self, op: Op, name: str, value: object) -> None:
        """Set an attribute. A mutable one may change from an operand to a literal, and back."""
        self._check(op)
        if isinstance(value, Value):
            return self._set_mutable_operand(op, name, value)
        attributes = {**op.attributes, name: hashable(value)}
        operands: Sequence[Value | None] = op.operands
        if (rule := op.call.rule) is not None:
            info = rule.info
            settable = [param.name for param in info.params if param.is_attribute]
            if name not in settable:
                raise ModelError(f"{op}: {no_such('attribute', name, settable)}")
            info.params[info.index[name]].literal(attributes[name])
            place = info.positions(op.attributes, len(operands)).get(name)
            operands = [operand for i, operand in enumerate(operands) if i != place]
        op.call = self.call(op.name, attributes, len(op.results), op.call.version)
        self.retuned.setdefault(op, []).append(name)
        return self._rewire(op, operands)

    def _set_mutable_operand(self, op: Op, name: str, value: Value) -> None:
        info = op.call.rule.info if op.call.rule else None
        mutable = [param.name for param in info.having(Role.MUTABLE)] if info else []
        if info is None or name not in mutable:
            raise ModelError(f"{op}: {no_such('mutable attribute', name, mutable)}")
        self.move_before(*self._placement(value, op))
        places = info.positions(op.attributes, len(op.operands))
        given = {key: op.operands[place] for key, place in places.items()}
        attributes = {key: each for key, each in op.attributes.items() if key != name}
        op.call = self.call(op.name, attributes, len(op.results), op.call.version)
        self.retuned.setdefault(op, []).append(name)
        self._rewire(op, info.operands(given | {name: value}, attributes))

    def erase(self, *ops: Op) -> None:
        """Remove ops whose results nothing else reads. Their requirements go with them."""
        gone = dict.fromkeys(ops)
        blocks = [block for op in gone if op.regions for block in op.blocks()]
        readers = {*gone, *[inner for block in blocks for inner in block.ops]}
        yielders = set(blocks)
        for op in gone:
            self._check(op)
            for result in op.results:
                if not (
                    readers.issuperset(result.users) and yielders.issuperset(result.yielded_by)
                ):
                    raise ModelError(f"cannot erase {op}: {result.name} is still used")
        for operand in {operand for op in readers for operand in op.operands if operand}:
            if len(readers) == 1:  # quicker for a value with many users
                for _ in range(ops[0].operands.count(operand)):
                    operand.users.remove(ops[0])
            else:
                operand.users[:] = [user for user in operand.users if user not in readers]
        for block in blocks:
            block.set_results(())
        for op in gone:
            self._remove(op)

    def inline(self, op: Op, region: Region) -> None:
        """Put the ops of a region that has no arguments, such as a branch's arm, in its op's place.

        The op's readers read the region's results, and the op is erased.
        """
        self._check(op)
        inner, outer = region.block, op.block
        if region not in op.regions or inner.arguments or len(inner.results) != len(op.results):
            raise ModelError(f"that region cannot stand for {op}")
        moved, results = list(inner.ops), inner.results
        for value in *inner.constants, *[value for each in moved for value in each.results]:
            value.block = outer
        outer.constants += inner.constants
        inner.constants = []
        for each in moved:
            inner.remove(each)
            outer.append(each)
            each.block = outer
        self.move_before(moved, op)
        for observer in self.observers:
            for each in moved:
                observer.erased(each)  # its answers held only under the region's condition
        for old, new in zip(op.results, results, strict=True):
            self.replace_all_uses(old, new)
        self.erase(op)

    def move_before(self, ops: list[Op], reader: Op) -> None:
        """Move ops up, so that they run just before `reader`."""
        hoist(ops, reader)
        for op in ops:
            self._changed(op)

    def _remove(self, op: Op) -> None:
        self.is_edited = True
        op.block.remove(op)
        self.retuned.pop(op, None)
        if op.regions:
            self.renamed()
        elif self._names is not None:
            for result in op.results:
                if self._names.get(result.name) is result:
                    del self._names[result.name]
        for observer in self.observers:
            observer.erased(op)
        if op.block.parent is not None:
            self._changed(op.block.parent)

    def _placement(self, value: Value, op: Op) -> tuple[list[Op], Op]:
        self._check(value)
        check_visible(value, op.block)
        reader = op.ancestor_in(value.block)
        assert reader is not None
        return to_hoist(value, reader), reader

    def _rewire(self, op: Op, operands: Sequence[Value | None]) -> None:
        removed, added = list(op.operands), []
        for operand in operands:
            if operand in removed:
                removed.remove(operand)
            else:
                added.append(operand)
        for operand in filter(None, removed):
            operand.users.remove(op)
        for operand in filter(None, added):
            operand.users.append(op)
        op.operands = tuple(operands)
        self._changed(op)

    def _changed(self, op: Op) -> None:
        self.is_edited = True
        for observer in self.observers:
            observer.changed(op)

    def holds(self, item: Op | Value) -> bool:
        """Whether the op or value belongs to this program, and has not been erased."""
        op, block = item if isinstance(item, Op) else item.defining_op, item.block
        while op is None or op in block:
            if (op := block.parent) is None:
                return block is self.block
            block = op.block
        return False

    def _check(self, item: Op | Value) -> None:
        if not self.holds(item):
            name = item if isinstance(item, Op) else item.name
            raise ModelError(f"{name} is not in this program")


def hashable(value: object) -> object:
    """An attribute as the IR holds it: a tuple for a list, a plain number for a NumPy one."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping | set):
        raise ModelError(f"an attribute cannot be a {type(value).__name__}")
    return tuple(value) if isinstance(value, list) else value
