"""The sections of the tables that `infer`, `contract` and `eval` print, made from their data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from symshape.contracts.nearest import advice
from symshape.reporting.conditions import ConditionRows
from symshape.reporting.entries import Json
from symshape.reporting.guard_sections import guard_sections
from symshape.reporting.table import Section, describe, source, span

_MAX_NAMED = 3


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


def _conditions(rows: ConditionRows, unchecked: list[Json]) -> list[Section]:
    return [
        ("Requirements", rows.requirements),
        ("Declarations", rows.declarations),
        ("Depending on contents", rows.on_contents),
        ("Assumptions", rows.assumptions + _unchecked(unchecked) + rows.far_limit),
        ("A refusal also assumes", rows.refusals_assume),
        ("Left out", rows.folded),
    ]


def _explained(found: list[Section], rows: ConditionRows, data: Json) -> list[Section]:
    """The sections, and then the symbols and the definitions that they mention."""
    cells = [cell for _, section in found for row in section for cell in row[:2]]
    waiting, words = _words(cells), set()
    while waiting:
        if (name := waiting.pop()) not in words:
            words.add(name)
            spans = [row[1] for row in rows.symbols.get(name, ())]
            waiting += _words([rows.definitions.get(name, ""), *spans])
    symbols = [
        [name, "", f"the file's {entry['label']!r}"]
        for name, entry in data.get("symbols", {}).items()
        if "label" in entry and name in words
    ]
    symbols += [row for name, own in rows.symbols.items() if name in words for row in own]
    definitions = [[name, text] for name, text in rows.definitions.items() if name in words]
    return [*found, ("Symbols", symbols), ("Definitions", definitions)]


def _words(cells: Iterable[str]) -> list[str]:
    return re.findall(r"\w+", " ".join(cells))


def _missing(data: Json) -> Section:
    unknown = [[entry["first"], "", entry["cause"]] for entry in data["unknown"]]
    return "Unknown, so conditions may be missing", unknown


def _guards(data: Json) -> list[Section]:
    return guard_sections(data["guards"]) if "guards" in data else []


def _values(entries: Json) -> list[list[str]]:
    return [[name, describe(_with_ranges(entry))] for name, entry in entries.items()]


def _value_sections(data: Json, everything: bool) -> list[Section]:
    return [
        ("Inputs", _values(data["inputs"])),
        ("Outputs", _values(data["outputs"])),
        ("Values", _values(data["values"]) if everything else []),
    ]


def report_sections(report: Json, rows: ConditionRows, everything: bool) -> list[Section]:
    found: list[Section] = [
        *_value_sections(report, everything),
        ("Constraints", rows.declarations + rows.requirements + rows.on_contents),
        ("Assumptions", rows.assumptions + rows.far_limit),
        ("Left out", rows.folded),
    ]
    unknown = [
        [entry["first"], f"and {entry['count'] - 1} more" * (entry["count"] > 1), entry["cause"]]
        for entry in report["unknown"]
    ]
    return [*_explained(found, rows, report), ("Unknown", unknown)]


def contract_sections(contract: Json, rows: ConditionRows) -> list[Section]:
    found: list[Section] = [
        ("Inputs", _values(contract["inputs"])),
        ("Requirements", [] if rows.requirements else [["none"]]),
        *_conditions(rows, contract["unchecked"]),
        ("Indices", [[x["input"], span(x["min"], x["max"])] for x in contract["indices"]]),
        *_guards(contract),
    ]
    return [*_explained(found, rows, contract), _missing(contract)]


def violation_rows(violations: Iterable[Json]) -> list[list[str]]:
    rows = []
    for violation in violations:
        point = f"{violation['point']}: " if "point" in violation else ""
        if "profile" in violation:
            point = f"profile {violation['profile']}, {point}"
        rows.append([point + violation["expr"], "", source(violation)])
        for name, size in violation["sizes"].items():
            nearest = advice(size["below"], size["above"])
            rows.append([f"  {name} is {size['given']}", "", nearest])
    return rows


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


def evaluation_sections(
    data: Json, rows: ConditionRows, costs: list[Section], everything: bool
) -> list[Section]:
    found = [*_value_sections(data, everything), *costs]
    return [*_explained(found + _conditions(rows, []) + _guards(data), rows, data), _missing(data)]
