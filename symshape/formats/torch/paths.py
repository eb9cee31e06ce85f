"""Which flat input a guard means by `L['past'][0][1]`, a path into the arguments of `forward`."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

from msgspec import DecodeError, json

from symshape.formats.torch.traced import CallSignature, Fields, Tree, decode_tree

# An input's number, or the parts of a container by key, by attribute and by index.
_Nest: TypeAlias = int | dict[object, "_Nest"]


class InputPaths:
    def __init__(self, signature: CallSignature | None, fields: Mapping[str, Fields]) -> None:
        self._arguments: dict[object, _Nest] = {}
        if signature is not None:
            self._arguments = _arguments(signature, fields)

    def number_of(self, node: ast.expr) -> int | None:
        """The place of the input among all that the user gives."""
        match _keys(node):
            case ["flat_args", int(number)] if "flat_args" not in self._arguments:
                return number
            case [first, *_] as keys if first in self._arguments:
                pass
            case [first, int(index), *rest]:  # one of `*args`
                keys = [f"{first}_{index}", *rest]
            case [_, *keys]:  # one of `**kwargs`
                pass
            case _:
                return None
        found: _Nest | None = self._arguments
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, int) else None


def _keys(node: ast.expr) -> list[object]:
    keys: list[object] = []
    while True:
        match node:
            case ast.Subscript(node, ast.Constant(key)) | ast.Attribute(node, key):
                keys.append(key)
            case ast.Name("L"):
                return keys[::-1]
            case _:
                return []


def _arguments(signature: CallSignature, fields: Mapping[str, Fields]) -> dict[object, _Nest]:
    """The tree is a pair of the positional arguments and those that go by name."""
    positional, named = decode_tree(signature.in_spec)[1].children_spec
    trees = [*positional.children_spec, *named.children_spec]
    names = [*(signature.forward_arg_names or ())][: len(positional.children_spec)]
    names += [""] * (len(positional.children_spec) - len(names))
    keys = [[name] for name in names] + _child_keys(named, fields)
    top: dict[object, _Nest] = {}
    stack, numbers = [(top, *pair) for pair in zip(keys, trees, strict=True)][::-1], count()
    while stack:
        parent, spellings, tree = stack.pop()
        nest: _Nest = next(numbers) if tree.type is None else {}
        parent.update(dict.fromkeys(spellings, nest))
        if isinstance(nest, dict):
            children = zip(_child_keys(tree, fields), tree.children_spec, strict=True)
            stack += [(nest, *pair) for pair in children][::-1]
    return top


def _child_keys(tree: Tree, fields: Mapping[str, Fields]) -> list[list[Any]]:
    """The ways to spell each part of a container."""
    names = _stored_keys(tree, fields)
    places = range(len(tree.children_spec))
    if len(names) != len(places) or not all(isinstance(name, str | int) for name in names):
        return [[place] for place in places]
    is_tuple = tree.type == "collections.namedtuple"
    return [[name, place] if is_tuple else [name] for place, name in enumerate(names)]


def _stored_keys(tree: Tree, fields: Mapping[str, Fields]) -> Sequence[Any]:
    context = tree.context
    if isinstance(context, str):
        if context in fields:
            return fields[context].field_names
        try:
            context = json.decode(context)
        except DecodeError:  # a class of the user's may store any text
            return ()
    match context:
        case {"dict_context": [*keys]} | [[*keys], [*_]] | [*keys]:  # the second is a dataclass
            return keys
    return ()
