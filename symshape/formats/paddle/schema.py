"""The parts of a PIR program's JSON that shapes depend on. The decoder skips all the rest."""

from __future__ import annotations

from typing import Any, TypeAlias

from msgspec import Raw, Struct, field
from msgspec.json import Decoder


class _Record(Struct, frozen=True, gc=False):
    pass


class Tagged(_Record, frozen=True):
    """A type, or an attribute's value."""

    kind: str = field(name="#", default="")
    data: _Item | tuple[_Item | tuple[_Item | tuple[_Item, ...], ...], ...] = field(
        name="D", default=None
    )
    spelled: str | None = field(name="VD", default=None)  # an infinity or a NaN


_Item: TypeAlias = Tagged | bool | int | float | str | None


class Attribute(_Record, frozen=True):
    name: str = field(name="N")
    value: Tagged = field(name="AT")


class Reference(_Record, frozen=True):
    number: int = field(name="%")


class Declared(Reference, frozen=True):
    type: Raw = field(name="TT")  # only inputs and weights need it


class SavedArgument(_Record, frozen=True):
    type: Raw = field(name="TT")
    number: int | None = field(name="#", default=None)
    keyword_number: int = field(name="%", default=0)


class SavedBlock(_Record, frozen=True):
    args: list[SavedArgument]
    ops: list[SavedOp]


class SavedRegion(_Record, frozen=True):
    blocks: list[SavedBlock]


class SavedOp(_Record, frozen=True):
    """A parameter has a short form: flags for attributes, no operands, and a bare result."""

    kind: str = field(name="#")
    results: tuple[Declared, ...] | Declared = field(name="O")
    attributes: Raw = field(name="A")  # decoded once for all the ops that spell them alike
    operands: tuple[Reference, ...] | None = field(name="I", default=None)
    regions: tuple[SavedRegion, ...] = ()


class SavedProgram(_Record, frozen=True):
    regions: list[SavedRegion]


class Document(_Record, frozen=True):
    base_code: Any = None
    program: SavedProgram | None = None
    symshape: Any = None


decode_document = Decoder(Document).decode
decode_attributes = Decoder(list[Attribute]).decode
decode_type = Decoder(Tagged).decode
