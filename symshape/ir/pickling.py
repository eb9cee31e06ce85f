"""Pickling a graph of any depth, with its links into the model that it was read from.

Pickle would recurse along the operands. So a value, an op or a block is pickled as an empty object
that refers to the top-level block, and that block's state is one flat list of everyone's fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

Fields = list[tuple["Node", dict[str, Any]]]
Links = list[tuple[Any, int | None, Any]]  # a node, with a part's number or else its own source


class Node:
    """The base of values, ops, blocks and regions."""

    __slots__: tuple[str, ...] = ()

    def top_block(self) -> Node | None:
        """The top-level block that holds the node. An erased node has none."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[object, ...]:
        top = self.top_block()
        return object.__new__, (type(self),), flattened([self]) if top in (self, None) else top

    def __setstate__(self, state: Fields | Node) -> None:
        for node, fields in state if isinstance(state, list) else ():
            for name, field in fields.items():
                setattr(node, name, field)


def _fields(node: Node) -> dict[str, Any]:
    fields = {name: getattr(node, name) for name in node.__slots__}
    if not isinstance(fields.get("source"), Node | None):
        fields["source"] = None  # the program links it again; an error has no use for it
    return fields


def flattened(starts: Iterable[Node]) -> Fields:
    """These nodes and all that they lead to, each with its fields."""
    found = [(node, _fields(node)) for node in starts]
    seen = {node for node, _ in found}
    for _, fields in found:
        for field in fields.values():
            for item in field if isinstance(field, list | tuple | dict) else (field,):
                if isinstance(item, Node) and item not in seen:
                    seen.add(item)
                    found.append((item, _fields(item)))
    return found


def unlinked(top: Node, source: Any) -> tuple[list[Any] | None, Links]:
    """What to pickle before the source, and each node's link into it as that part's number."""
    parts = parts_of(source)
    numbers = {id(part): number for number, part in enumerate(parts)}
    sources = [(node, getattr(node, "source", None)) for node, _ in flattened([top])]
    links = [
        (node, numbers.get(id(x)), None if id(x) in numbers else x)
        for node, x in sources
        if x is not None
    ]
    # JSON goes innermost first, so that pickle has nothing to recurse into.
    return parts[::-1] if isinstance(source, dict) else None, links


def link(links: Links, source: Any) -> None:
    parts = parts_of(source)
    for node, number, other in links:
        node.source = other if number is None else parts[number]


def parts_of(source: Any) -> list[Any]:
    """Every message of a protobuf model, or every object of a JSON one, in a fixed order."""
    found = [] if source is None else [source]
    for part in found:
        found += _children(part)
    return found


def _children(part: Any) -> Iterator[Any]:
    if isinstance(part, dict | list):
        items = part.values() if isinstance(part, dict) else part
        yield from (item for item in items if isinstance(item, dict | list))
        return
    for field, content in part.ListFields() if hasattr(part, "ListFields") else ():
        if field.message_type:
            yield from [content] if hasattr(content, "ListFields") else content
