"""An explanation as a tree for the terminal."""

from __future__ import annotations

import shlex

from symshape.reporting.entries import Json
from symshape.reporting.table import Section, op_and_place, source, span
from symshape.support.text import clipped, printable

Rows = list[list[str]]

_MAX_CELL = 160
_VERDICTS = {True: "equals", False: "never equals", None: "is not proved equal to"}


def op_title(entry: Json) -> str:
    """The op of a step, or what stands in its place."""
    return op_and_place(entry) if "op" in entry else str(entry["kind"])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def verdict(equal: Json) -> str:
    return f"{equal['a']['text']} {_VERDICTS[equal['verdict']]} {equal['b']['text']}"


def sections(data: Json) -> list[Section]:
    tree = _Tree(data["steps"])
    found: list[tuple[str, Rows]] = []
    for value in data["values"]:
        found += _value(tree, value)
    if data["omitted_values"]:
        more = counted(data["omitted_values"], "more output")
        found.append(("Not shown", [[f"{more}: name one to see it"]]))
    if "equal" in data:
        found += _equality(tree, data["equal"])
    if "contradiction" in data:
        found += _contradiction(tree, data["contradiction"])
    symbols = [
        [name, span(each["min"], each["max"]), source(each)]
        for name, each in data["symbols"].items()
    ]
    found.append(("Sizes that depend on contents", symbols))
    found.append(("Definitions", [[name, text] for name, text in data["definitions"].items()]))
    return [_fitted(title, rows) for title, rows in found]


def _fitted(title: str, rows: Rows) -> Section:
    cells = [[clipped(cell, _MAX_CELL) for cell in row] for row in rows]
    return printable(clipped(title, 2 * _MAX_CELL)), cells


class _Tree:
    """A chain runs straight down to its input; only a step with several sources branches."""

    def __init__(self, steps: list[Json]) -> None:
        self._steps = steps
        self._shown: set[int] = set()

    def rows(self, root: Json) -> Rows:
        rows: Rows = []
        stack: list[tuple[Json | int, str, str]] = [(root, "", "")]
        while stack:
            link, first, rest = stack.pop()
            if isinstance(link, int):
                rows.append([f"{first}...", "", f"{counted(link, 'source')} not shown"])
                continue
            step = self._steps[link["step"]]
            below: list[Json | int] = [*step["from"], *filter(None, [step["omitted_sources"]])]
            how = op_title(step) + (", to its region" if step["kind"] == "argument" else "")
            if link["through"]:
                how += f", then unchanged through {counted(link['through'], 'op')}"
            if below and link["step"] in self._shown:
                how, below = f"{how} (as above)", []
            self._shown.add(link["step"])
            rows.append([f"{first}{step['size']}", f"{step['value']} {step['part']}", how])
            if len(below) == 1:
                stack.append((below[0], rest, rest))
            elif below:
                stack.append((below[-1], f"{rest}└─ ", f"{rest}   "))
                stack += [(each, f"{rest}├─ ", f"{rest}│  ") for each in reversed(below[:-1])]
        return rows


def _facts(proof: Json, lead: str = "") -> Rows:
    rows = [[f"{lead}{fact['expr']}", fact["kind"], source(fact)] for fact in proof["facts"]]
    if omitted := proof["omitted_facts"]:
        rows.insert(len(rows) // 2, ["...", "", counted(omitted, "more fact")])
    return rows


def _value(tree: _Tree, value: Json) -> list[tuple[str, Rows]]:
    name = value["name"]
    found = [("Value", [[name, value["type"]]])]
    for size in value["sizes"]:
        rows = _facts(size, "given ") + tree.rows(size)
        found.append((f"{name} {size['part']} = {size['size']}", rows))
    if value["omitted_sizes"]:
        found.append(("Not shown", [[counted(value["omitted_sizes"], "more size")]]))
    if lost := value.get("unknown"):
        where = op_title(lost)
        if lost["through"]:
            where += f", then through {counted(lost['through'], 'op')}"
        rows = [["since", f"{lost['value']}: {where}"], ["because", lost["cause"]]]
        if lost["cause"].endswith("has no rule"):
            rows.append(["it needs", "a rule, which --rules FILE can register"])
        elif not value["advice"]:
            rows.append(["advice", "none of the declarations that were tried settles it"])
        found.append(("Its rank is unknown", rows))
    advice = [[shlex.join(each["options"]), f"gives {each['gives']}"] for each in value["advice"]]
    return [*found, ("If it is true of your inputs, a declaration like this settles it", advice)]


def _equality(tree: _Tree, equal: Json) -> list[tuple[str, Rows]]:
    reasons = {True: "they are the same formula", False: "their formulas always differ"}
    no_fact = reasons.get(equal["verdict"], "no chain of facts makes them equal")
    sides = [side for side in (equal["a"], equal["b"]) if "step" in side]
    chains = [(f"{side['text']} = {side['size']}", tree.rows(side)) for side in sides]
    return [(verdict(equal), _facts(equal) or [[no_fact]]), *chains]


def _contradiction(tree: _Tree, contradiction: Json) -> list[tuple[str, Rows]]:
    lines = contradiction["message"].split("\n")
    found = [("Contradiction", [[line.strip()] for line in lines[:7]])]
    for clash in contradiction["clashes"]:
        for size in clash["sizes"]:
            title = f"{op_title(clash)} reads {size['value']} {size['part']} = {size['size']}"
            found.append((title, tree.rows(size)))
    return found
