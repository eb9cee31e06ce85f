"""The functions that an ONNX model defines for itself."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from infer_rules import ModelError
from infer_rules.dialects import onnx_name
from symshape.formats.onnx.messages import AttributeProto, FunctionProto, ModelProto, NodeProto
from symshape.formats.onnx.parts import subgraphs

if TYPE_CHECKING:
    from infer_rules.core.call import Call
    from symshape.ir.graph import Value

CALL = "builtin.call"
MAX_EXPANDED_NODES = 2_000_000  # with each call replaced by its function's body
MAX_CALL_DEPTH = 100

_Key = tuple[str, str, str]


class Frame:
    """What the nodes of the main graph, or of one call of a function, can refer to."""

    def __init__(
        self, versions: Mapping[str, int], attributes: Mapping[str, AttributeProto] | None = None
    ) -> None:
        self.versions, self.attributes = versions, attributes
        self.visible: dict[str, Value | None] = {"": None}  # the empty name is an operand left out
        self.calls: dict[tuple[object, ...], Call] = {}

    def bound(self, node: NodeProto) -> NodeProto:
        """The node with the call's attributes in place of references. An unset one is left out."""
        if not any(attribute.ref_attr_name for attribute in node.attribute):
            return node
        copy = NodeProto()
        copy.CopyFrom(node)
        del copy.attribute[:]
        for attribute in node.attribute:
            reference = attribute.ref_attr_name
            if given := (self.attributes or {}).get(reference) if reference else attribute:
                copy.attribute.append(given)
                copy.attribute[-1].name = attribute.name
        return copy


def is_plain_call(caller: NodeProto, function: FunctionProto) -> bool:
    """A graph that is passed to a function sees the caller's names, which its body does not.

    Such a call stays an op without a rule.
    """
    return not any(each.HasField("g") for each in (*function.attribute_proto, *caller.attribute))


class Functions:
    def __init__(self, model: ModelProto) -> None:
        self.by_key: dict[_Key, FunctionProto] = {
            (function.domain, function.name, function.overload): function
            for function in model.functions
        }
        self._nodes: dict[_Key, int] = {}  # when expanded
        self._depths: dict[_Key, int] = {}
        self._expanded = 0

    def frame(self, function: FunctionProto, caller: NodeProto, outer: Frame) -> Frame:
        if len(caller.input) > len(function.input):
            counts = f"{len(function.input)} inputs, and is given {len(caller.input)}"
            raise ModelError(f"the function {function.name} takes {counts}")
        if outer.attributes is None:
            self._expanded += self._size((function.domain, function.name, function.overload))
            if self._expanded > MAX_EXPANDED_NODES:
                raise ModelError(
                    f"its functions expand past the limit of {MAX_EXPANDED_NODES} nodes"
                )
        given = [*function.attribute_proto, *caller.attribute]
        own = {onnx_name(entry.domain, "")[:-1]: entry.version for entry in function.opset_import}
        return Frame({**outer.versions, **own}, {each.name: each for each in given})

    def _size(self, root: _Key) -> int:
        """How many nodes a call expands to. It refuses recursion."""
        path = [(root, self._body(root))]
        while root not in self._nodes:
            key, body = path[-1]
            callee = next((k for k in body if k in self.by_key and k not in self._nodes), None)
            if callee is None:
                self._nodes[key] = sum(1 + self._nodes.get(each, 0) for each in body)
                self._depths[key] = 1 + max([self._depths.get(each, 0) for each in body], default=0)
                path.pop()
            elif callee in (active := [each for each, _ in path]):
                names = [name for _, name, _ in [*active[active.index(callee) :], callee]]
                raise ModelError(f"the function {callee[1]} calls itself: {' -> '.join(names[:8])}")
            else:
                path.append((callee, self._body(callee)))
            if max(len(path), self._depths.get(key, 0)) > MAX_CALL_DEPTH:
                raise ModelError(f"its functions nest deeper than the limit of {MAX_CALL_DEPTH}")
        return self._nodes[root]

    def _body(self, key: _Key) -> list[_Key]:
        nodes = list(self.by_key[key].node)
        nodes += [inner for graph in subgraphs(*nodes) for inner in graph.node]
        return [(node.domain, node.op_type, node.overload) for node in nodes]
