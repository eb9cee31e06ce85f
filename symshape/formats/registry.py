"""The formats that symshape knows. A built-in one is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from infer_rules import ModelError
from infer_rules.core.registry import load_plugins
from symshape.formats.base import Format
from symshape.ir.program import Program

BUILT_IN = ("onnx", "paddle", "torch")  # each is a folder here, whose format.py defines FORMAT

added_formats: dict[str, Format] = {}


def register_format(format: Format) -> None:
    """Make a format known. It is asked about each model before the built-in formats are."""
    if not (isinstance(format, Format) and format.name):
        raise ModelError("register_format takes an instance of a Format that has a name")
    if format.name in BUILT_IN:
        raise ModelError(f"there is a built-in format named {format.name!r}")
    added_formats[format.name] = format


@cache
def _built_in(name: str) -> Format:
    format: Format = import_module(f"symshape.formats.{name}.format").FORMAT
    return format


def all_formats() -> Iterator[Format]:
    load_plugins()
    yield from list(added_formats.values())
    yield from map(_built_in, BUILT_IN)


def format_named(name: str) -> Format:
    """A name that is not registered, such as a user's own IR has, gets a format with no parts."""
    if name in BUILT_IN:
        return _built_in(name)
    if (format := added_formats.get(name)) is None:
        format = Format()
        format.name = name
    return format


def format_of(program: Program) -> Format:
    return format_named(program.dialect)
