"""The sections of the tables that `infer`, `contract` and `eval` print, made from their data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from infer_rules.core.dialect import short_name
from symshape.reporting.entries import Json
from symshape.reporting.table import Section, describe, source

_FAR_LIMIT = re.compile(r"(\w+) <= ([0-9]{7,})")  # of a number type, which few inputs come near
_MAX_NAMED = 3
_UNITS = ("KiB", "MiB", "GiB", "TiB")


def _rows(lines: Iterable[Json]) -> list[list[str]]:
    return [
        ["" if number else line["expr"], "", source(cause)]
        for line in lines
        for number, cause in enumerate(line["causes"])
    ]


def _assumed(contract: Json) -> list[list[str]]:
    """The rows of the assumptions. Sizes with the same limit of a number type share a row."""
    near = []
    far: dict[str, list[tuple[str, Json]]] = {}
    for line in contract["assumptions"]:
        if limit := _FAR_LIMIT.fullmatch(line["expr"]):
            far.setdefault(limit[2], []).append((limit[1], line["causes"][0]))
        else:
            near.append(line)
    limits = [
        [f"{', '.join(name for name, _ in sizes)} <= {number}", "", source(sizes[0][1])]
        for number, sizes in far.items()
    ]
    return _rows(near) + _unchecked(contract.get("unchecked", [])) + limits


def _few(names: Iterable[str]) -> str:
    listed = list(dict.fromkeys(names))
    more = f" and {len(listed) - _MAX_NAMED} more" * (len(listed) > _MAX_NAMED)
    return ", ".join(listed[:_MAX_NAMED]) + more


def _unchecked(entries: list[Json]) -> list[list[str]]:
    rows, fixed = [], []
    for entry in entries:
        size, names = entry["size"], [name for name, _ in entry["axes"]]
        if isinstance(size, int):
            fixed += names
        else:
            claim = f"{size} is one size" if size.isidentifier() else f"{size} is as declared"
            rows.append([claim, "", f"in {_few(names)}: the runtime does not check labels"])
    reason = f"in {_few(fixed)}: the runtime does not check them"
    return rows + [["fixed sizes are as declared", "", reason]] * bool(fixed)


def _conditions(data: Json) -> list[Section]:
    return [
        ("Requirements", _rows(data["requirements"])),
        ("Declarations", _rows(data["declarations"])),
        ("Depending on contents", _rows(data["on_contents"])),
        ("Assumptions", _assumed(data)),
    ]


def _notes(data: Json) -> list[Section]:
    unknown = [[entry["first"], "", entry["cause"]] for entry in data["unknown"]]
    definitions = [[name, text] for name, text in data["definitions"].items()]
    return [("Definitions", definitions), ("Unknown, so conditions may be missing", unknown)]


def _values(entries: Json) -> list[list[str]]:
    return [[name, describe(_with_ranges(entry))] for name, entry in entries.items()]


def _value_sections(data: Json, everything: bool) -> list[Section]:
    return [
        ("Inputs", _values(data["inputs"])),
        ("Outputs", _values(data["outputs"])),
        ("Values", _values(data["values"]) if everything else []),
    ]


def _symbol(entry: Json) -> list[str]:
    if "label" in entry:
        return [f"the file's {entry['label']!r}"]
    lo, hi = entry["min"], entry["max"]
    span = f"{lo} to {hi}" if None not in (lo, hi) else f"from {lo}" if lo is not None else "any"
    return [f"up to {hi}" if lo is None and hi is not None else span, source(entry)]


def report_sections(report: Json, everything: bool) -> list[Section]:
    """For the report's data, with its conditions in the form that `contract` gives them."""
    kinds = "declarations", "requirements", "on_contents", "content_bounds"
    found: list[Section] = [
        *_value_sections(report, everything),
        ("Constraints", _rows(line for kind in kinds for line in report.get(kind, ()))),
        ("Assumptions", _assumed(report)),
    ]
    cells = [cell for _, rows in found for row in rows for cell in row[:2]]
    words = set(re.findall(r"\w+", " ".join(cells)))
    for name, text in reversed(report["definitions"].items()):  # Each uses only earlier ones.
        words.update(re.findall(r"\w+", text) if name in words else ())
    symbols = [
        [name, *_symbol(entry)] for name, entry in report["symbols"].items() if name in words
    ]
    unknown = [
        [entry["first"], f"and {entry['count'] - 1} more" * (entry["count"] > 1), entry["cause"]]
        for entry in report["unknown"]
    ]
    definitions = [[name, text] for name, text in report["definitions"].items() if name in words]
    return [*found, ("Symbols", symbols), ("Definitions", definitions), ("Unknown", unknown)]


def contract_sections(contract: Json) -> list[Section]:
    symbols = [
        [name, "", *(_symbol(entry) if "label" in entry else [source(entry)])]
        for name, entry in contract["symbols"].items()
    ]
    return [
        ("Inputs", _values(contract["inputs"])),
        ("Requirements", [] if contract["requirements"] else [["none"]]),
        *_conditions(contract),
        ("A refusal also assumes", _rows(contract["refusals_assume"])),
        ("Symbols", symbols),
        *_notes(contract),
    ]


def violation_rows(violations: Iterable[Json]) -> list[list[str]]:
    rows = []
    for violation in violations:
        point = f"{violation['point']}: " if "point" in violation else ""
        if "profile" in violation:
            point = f"profile {violation['profile']}, {point}"
        rows.append([point + violation["expr"], "", source(violation)])
        for name, size in violation["sizes"].items():
            valid = [str(size[side]) for side in ("below", "above") if size[side] is not None]
            rows.append([f"  {name} is {size['given']}", "", _advice(valid)])
    return rows


def _advice(valid: list[str]) -> str:
    if not valid:
        return "no other number was found to fit"
    return f"the nearest valid {'sizes are' if valid[1:] else 'size is'} {' and '.join(valid)}"


def _range(size: Any) -> Any:
    if not isinstance(size, dict):
        return size
    return "..".join("" if size[end] is None else str(size[end]) for end in ("min", "max"))


def _with_ranges(entry: Json) -> Json:
    top = dict(entry)
    entries = [top]
    for each in entries:
        for key in each.keys() & {"shape", "data"}:
            each[key] = each[key] and list(map(_range, each[key]))
        if "length" in each:
            each["length"] = _range(each["length"])
        if "element" in each:
            each["element"] = dict(each["element"])
            entries.append(each["element"])
        if "items" in each:
            each["items"] = list(map(dict, each["items"]))
            entries += each["items"]
    return top


def _bytes(size: Any) -> str:
    if not isinstance(size, int):
        return f"{'an unknown number of' if size is None else size} bytes"
    power = min((size.bit_length() - 1) // 10, len(_UNITS))
    return f"{size} bytes" + f" ({size / 1024**power:.1f} {_UNITS[power - 1]})" * (power > 0)


def _memory(memory: Json) -> list[list[str]]:
    peak, ops = memory["peak"], memory["ops"]
    places = [f"at {short_name(op['op'])} {op['at']}" for op in ops]
    if isinstance(peak, dict):
        rows = [["peak, at least", _bytes(peak["min"])], ["peak, at most", _bytes(peak["max"])]]
        placed = rows[0] if peak["max"] is None else rows[1]
        placed.append(" or ".join(places))
    else:
        rows = [
            ["  or, if more" if number else "peak", _bytes(op["bytes"]), places[number]]
            for number, op in enumerate(ops)
        ]
    return [*(rows or [["peak", _bytes(peak)]]), ["weights", _bytes(memory["weights"])]]


def evaluation_sections(data: Json, everything: bool) -> list[Section]:
    return [
        *_value_sections(data, everything),
        ("Memory", _memory(data["memory"])),
        *_conditions(data),
        *_notes(data),
    ]
