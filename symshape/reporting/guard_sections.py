"""An exporter's guards as the sections of a table."""

from __future__ import annotations

from collections.abc import Mapping

from symshape.reporting.entries import Json
from symshape.reporting.table import Section, source
from symshape.support.text import clipped

_MAX_UNREAD_ROWS = 3


def at_numbers(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {number}" for name, number in sizes.items())


def guard_sections(guards: Json) -> list[Section]:
    rows = [[line["expr"], "", _advice(line)] for line in guards["assumed"] if line["checked"]]
    rows += _unchecked([line for line in guards["assumed"] if not line["checked"]])
    unread = guards["unread"]
    rows += [[clipped(text, 70), "", "not read"] for text in unread[:_MAX_UNREAD_ROWS]]
    rows += [[f"and {len(unread) - _MAX_UNREAD_ROWS} more", "", "not read"]] * (
        len(unread) > _MAX_UNREAD_ROWS
    )
    broken = [[x["expr"], "", "the runtime refuses this"] for x in guards["broken"] if x["checked"]]
    broken += _unchecked([line for line in guards["broken"] if not line["checked"]])
    failures = []
    for failure in guards.get("failures", ()):
        failures += [[failure["expr"], "", source(failure)], ["  for example", "", _input(failure)]]
    return [
        ("Guards of the export (outside them, the graph may differ from the model)", rows),
        ("Broken guards (the graph may differ from the model on this input)", broken),
        (f"Inputs that pass the guards{' that were read' * bool(unread)}, and fail", failures),
    ]


def _advice(line: Json) -> str:
    if line.get("needed") is None:
        return ""
    if line["needed"]:
        return "the graph needs it too"
    return f"the graph also runs at {at_numbers(line['sizes'])}"


def _unchecked(lines: list[Json]) -> list[list[str]]:
    """Lower bounds that are alike share a row."""
    groups: dict[str, list[str]] = {}
    for line in lines:
        size, sign, least = line["expr"].partition(" >= ")
        groups.setdefault(sign + least, []).append(size)
    reason = "traced for this, and the runtime does not check it"
    return [[", ".join(sizes) + bound, "", reason] for bound, sizes in groups.items()]


def _input(failure: Json) -> str:
    contents = failure["contents"]
    return ", ".join(
        f"{name} = {contents[name] if shape else contents[name][0]}"
        if name in contents
        else f"{name}{shape}"
        for name, shape in failure["example"].items()
    )
