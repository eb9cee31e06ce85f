"""Making programs in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from infer_rules import DType, Item, ModelError, OpInfo, Tensor
from infer_rules.core.call import NEWEST
from infer_rules.core.dialect import format_for
from infer_rules.core.registry import Rule, all_rules, find_rule
from infer_rules.core.signature import Role
from symshape.ir.graph import Block, Op, Region, Value
from symshape.ir.ordering import check_visible, to_hoist
from symshape.ir.program import Program, hashable
from symshape.ir.symbols import Label
from symshape.support.text import no_such


def dtype_named(name: str) -> DType:
    try:
        return DType(name)
    except ValueError:
        raise ModelError(no_such("element type", str(name), map(str, DType))) from None


class Builder:
    """Adds inputs, constants and ops to a program: a new one, or one that is being edited.

    New ops go to the end of `block`, by default the top level. An edit that makes an earlier op
    read one of them moves it up.
    """

    def __init__(self, program: Program | None = None, block: Block | None = None) -> None:
        self.program = program or Program()
        self.block = block or self.program.block

    def input(self, name: str, shape: Sequence[Label], dtype: str = "float32") -> Value:
        """A size is a number, a name, a formula over earlier names, or None for a new symbol."""
        program = self.program
        program.symbols.reserve(shape)
        declared = program.symbols.tensor(name, shape, dtype_named(dtype))
        value = Value(self._unused(name), program.block, declared=declared)
        program.inputs[name] = value
        program.block.arguments.append(value)
        program.added([value], program.block)
        return value

    def constant(self, data: Any, dtype: str | None = None, *, name: str = "") -> Value:
        """A small tensor with these contents: a number, nested lists, or an array."""
        shape: list[int] = []
        dtype = dtype or (str(data.dtype) if hasattr(data, "dtype") else None)
        items: list[Any] = [data.tolist() if hasattr(data, "tolist") else data]
        while items and isinstance(items[0], list | tuple):
            shape.append(len(items[0]))
            items = [item for row in items for item in row]
        if len(items) != prod(shape) or not all(isinstance(i, int | float) for i in items):
            raise ModelError("a constant is a number, or lists of numbers of equal length")
        kinds = set(map(type, items))
        plain = "float32" if float in kinds else "bool" if kinds == {bool} else "int64"
        kind = dtype_named(dtype or plain)
        contents: list[Item] = [float(item) if kind.is_float else int(item) for item in items]
        if kind in (DType.FLOAT16, DType.FLOAT32):
            import numpy as np

            contents = np.array(contents, kind).tolist()
        return self._constant(Tensor(getattr(data, "shape", shape), kind, contents), name)

    def weight(self, shape: Sequence[int], dtype: str = "float32", *, name: str = "") -> Value:
        """A constant whose contents do not matter."""
        return self._constant(Tensor(shape, dtype_named(dtype)), name)

    def output(self, value: Value, name: str = "") -> None:
        program = self.program
        check_visible(value, program.block)
        program.block.set_results((*program.block.results, value))
        program.output_names.append(name or value.name)
        program.renamed()
        program.is_edited = True

    def op(
        self,
        name: str,
        /,
        *operands: Any,
        results: int | Sequence[str] | None = None,
        **arguments: Any,
    ) -> Any:
        """Add an op, and give its result, or a tuple of them if it has several.

        Arguments go by position or by name, as in the op's signature. A mutable attribute may be
        a literal, a value, or a list that holds values. `results` is their number or their names;
        an op with any number of results, and one that has no rule, needs it.

        A function is a region, such as a loop's `body`. It is called once with the region's
        arguments, adds ops with this builder, and returns the region's results.
        """
        version = self.program.versions.get(name.rpartition(".")[0], NEWEST)
        rule = find_rule(name, version)
        if rule is None:
            if results is None:
                names = dict.fromkeys(known.name for known in all_rules())
                raise ModelError(f"{no_such('rule for', name, names)}; or give `results`")
            attributes = {key: hashable(value) for key, value in arguments.items()}
            return self.add(name, operands, attributes, results)
        self.program.dialect = self.program.dialect or rule.format
        if any(map(callable, arguments.values())):
            return self._with_regions(rule, operands, arguments, results)
        try:
            ordered, attributes = self._bound(rule.info, operands, arguments)
        except ModelError as error:
            raise ModelError(f"{name}: {error}") from None
        return self.add(name, ordered, attributes, results or len(rule.info.results))

    def add(
        self,
        name: str,
        operands: Sequence[Value | None],
        attributes: dict[str, Any],
        results: int | Sequence[str],
        regions: tuple[Region, ...] = (),
    ) -> Any:
        """Add an op exactly as given, with no look at its signature."""
        program = self.program
        for operand in filter(None, operands):
            self._make_readable(operand)
        names = self._result_names(results)
        call = program.call(name, attributes, len(names))
        program.dialect = program.dialect or (call.rule.format if call.rule else format_for(name))
        op = program.append(self.block, call, tuple(operands), names, regions=regions)
        return self._named_results(op)

    def _with_regions(
        self,
        rule: Rule,
        operands: Sequence[Any],
        arguments: dict[str, Any],
        results: int | Sequence[str] | None,
    ) -> Any:
        """The op comes first, so that its regions see what it sees. Its results come last."""
        from infer_rules.control.protocol import REGION_RULES

        program, kind = self.program, REGION_RULES.get(rule.function)
        bodies = {key: body for key, body in arguments.items() if callable(body)}
        if kind is None or bodies.keys() != set(kind.regions):
            wanted = " and ".join(kind.regions) if kind else "nothing"
            raise ModelError(f"{rule.name} takes a function for {wanted}")
        attributes = {key: hashable(each) for key, each in arguments.items() if key not in bodies}
        settable = [param.name for param in rule.info.having(Role.ATTRIBUTE)]
        for key in attributes.keys() - settable:
            raise ModelError(f"{rule.name}: {no_such('attribute', key, settable)}")
        values = [None if each is None else self._value(each) for each in operands]
        regions = tuple([Region(key, Block()) for key in kind.regions])
        self.add(rule.name, values, attributes, 0, regions)
        op = regions[0].block.parent
        assert op is not None
        try:
            for region in regions:
                self._fill(region.block, bodies[region.name], len(values) - kind.kept_operands)
            count = max(len(regions[0].block.results) - kind.kept_results, 0)
            names = self._result_names(count if results is None else results)
        except BaseException:
            program.erase(op)
            raise
        op.call = program.call(rule.name, attributes, len(names))
        op.results = tuple([Value(name, self.block, op) for name in names])
        return self._named_results(op)

    def _fill(self, block: Block, body: Callable[..., Any], argument_count: int) -> None:
        from inspect import signature

        try:
            bound = signature(body).bind(*range(argument_count)).arguments
        except TypeError:
            raise ModelError(
                f"the function for a region needs {argument_count} arguments"
            ) from None
        for stem, taken in bound.items():
            for _ in taken if isinstance(taken, tuple) else [taken]:
                name = self.program.new_name(stem) if stem in self.program.names() else stem
                block.arguments.append(Value(name, block))
                self.program.added(block.arguments[-1:], block)
        outer, self.block = self.block, block
        try:
            given = body(*block.arguments)
            results = list(map(self._value, given if isinstance(given, tuple | list) else [given]))
            for value in results:
                self._make_readable(value)
            block.set_results(results)
        finally:
            self.block = outer

    def _value(self, given: Any) -> Value:
        return given if isinstance(given, Value) else self.constant(given)

    def _result_names(self, results: int | Sequence[str]) -> list[str]:
        return [""] * results if isinstance(results, int) else list(map(self._unused, results))

    def _named_results(self, op: Op) -> Any:
        for value in op.results:
            value.name = value.name or self.program.new_name(op.name.rpartition(".")[2].lower())
        self.program.added(op.results, self.block, op)
        return op.results[0] if len(op.results) == 1 else op.results

    def _make_readable(self, value: Value) -> None:
        if not isinstance(value, Value):
            raise ModelError(f"an operand must be a Value, not {value!r}")
        if value.defining_op is not None and value.defining_op not in value.block:
            raise ModelError(f"{value.name} has been erased")
        check_visible(value, self.block)
        if self.block.parent and (reader := self.block.parent.ancestor_in(value.block)):
            self.program.move_before(to_hoist(value, reader), reader)

    def _bound(
        self, info: OpInfo, operands: Sequence[Any], arguments: dict[str, Any]
    ) -> tuple[list[Value | None], dict[str, Any]]:
        given = dict(arguments)
        named = [name for name in arguments if name in info.index]
        if len(operands) == 1 and isinstance(operands[0], list) and info.params[0].is_list:
            given[info.params[0].name] = operands[0]
        else:
            for name, place in info.positions(named, len(operands)).items():
                given.setdefault(name, operands[place])
        values: dict[str, Any] = {}
        attributes: dict[str, Any] = {}
        for name, argument in given.items():
            if name not in info.index:
                raise ModelError(no_such("parameter", name, info.index))
            param = info.params[info.index[name]]
            if isinstance(argument, Value) and param.role is Role.ATTRIBUTE:
                raise ModelError(f"{name} is an attribute, and cannot be a value")
            if argument is None or isinstance(argument, Value):
                values[name] = [argument] if param.is_list and info.variadic else argument
            elif param.is_list:
                values[name] = list(argument) if info.variadic else self._packed(argument)
            elif isinstance(argument, list | tuple) and any(type(a) is Value for a in argument):
                values[name] = self._packed(argument)
            elif param.is_attribute:
                attributes[name] = hashable(argument)
                param.literal(attributes[name])
            else:
                values[name] = self.constant(argument)
        for param in info.params:
            if param.required and param.name not in given:
                raise ModelError(f"{param.name} is missing")
        return info.operands(values, attributes), attributes

    def _packed(self, items: Sequence[Any]) -> Value:
        values = list(map(self._value, items))
        packed: Value = self.add("builtin.combine", values, {}, 1)
        return packed

    def _constant(self, tensor: Tensor, name: str) -> Value:
        program = self.program
        name = self._unused(name) if name else program.new_name("constant")
        value = Value(name, program.block, declared=tensor)
        program.block.constants.append(value)
        program.added([value], program.block)
        return value

    def _unused(self, name: str) -> str:
        if name in self.program.names():
            raise ModelError(f"the program already has a value named {name!r}")
        return name
