"""The table that `diff` prints, made from its data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symshape.reporting.entries import Json
from symshape.reporting.table import Section, describe, source

_MAX_SHOWN = 12  # entries of one section
_VERDICTS = {
    True: "the models take the same inputs and give the same shapes",
    False: "the models differ",
    None: "it is not decided whether the models differ",
}


def _example(entry: Json) -> str:
    def one(name: str, shape: list[int]) -> str:
        held = entry["contents"].get(name, 1)
        filled = f" = {held}" if isinstance(held, list) else f" filled with {held}" * (held != 1)
        return f"{name} {shape}{filled}"

    return ", ".join(map(one, entry["example"], entry["example"].values()))


def _difference(entry: Json) -> Iterator[list[str]]:
    yield [entry["kind"], entry["reason"]]
    if "gives" in entry:
        old, new = map(describe, entry["gives"].values())
        yield ["", f"on {_example(entry)} the old model gives {old}, and the new {new}"]
    elif "example" in entry:
        yield ["", f"only the {entry['accepted_by']} model takes {_example(entry)}"]
    if entry.get("only_empty"):
        yield ["", "only empty inputs show this"]


def _open(entry: Json) -> Iterator[list[str]]:
    yield [entry["reason"].split("\n")[0]]
    if "try" in entry:
        yield [f"  try a real run on {_example(entry['try'])}"]


def _more(entries: Sequence[Json]) -> list[list[str]]:
    return [[f"and {len(entries) - _MAX_SHOWN} more"]] * (len(entries) > _MAX_SHOWN)


def diff_sections(data: Json) -> list[Section]:
    differences, undecided = data["differences"], data["undecided"]
    assumed = data["assumptions"] if data["same"] else []
    rows = [[entry["expr"], "", source(entry)] for entry in assumed[:_MAX_SHOWN]]
    found: list[Section] = [
        ("Inputs", [[name, describe(entry)] for name, entry in data["inputs"].items()]),
        (
            "Differences",
            [r for x in differences[:_MAX_SHOWN] for r in _difference(x)] + _more(differences),
        ),
        ("Undecided", [r for x in undecided[:_MAX_SHOWN] for r in _open(x)] + _more(undecided)),
        ("Assumptions", rows + _more(assumed)),
    ]
    shown = " ".join(cell for _, rows in found for row in rows for cell in row)
    definitions = list(map(list, data["definitions"].items()))
    is_needed = any(name in shown for name in data["definitions"])
    verdict = [[_VERDICTS[data["same"]]]]
    return [*found, ("Definitions", definitions * is_needed), ("Verdict", verdict)]
