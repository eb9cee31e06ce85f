"""An explanation as a graph: ops are its nodes, and shapes stand on its edges."""

from __future__ import annotations

import shlex
from textwrap import wrap
from typing import NamedTuple

from symshape.explanation.tree import counted, op_title, verdict
from symshape.reporting.entries import Json
from symshape.reporting.table import source
from symshape.support.text import clipped, printable

_MAX_LINE = 90
_MAX_LINES = 24
_NOTE_WIDTH = 44
_FILLS = {
    "op": "#ffffff",
    "input": "#dcecfb",
    "answer": "#ddf3df",
    "note": "#fff6d6",
    "fault": "#fde0de",
}


class Node(NamedTuple):
    kind: str  # a key of _FILLS
    lines: tuple[str, ...]


class Edge(NamedTuple):
    tail: int
    head: int
    lines: tuple[str, ...] = ()  # an edge without text comes from a note


class _Graph:
    def __init__(self, data: Json) -> None:
        self.nodes: list[Node] = []
        self.edges: dict[Edge, None] = {}
        self._numbers: dict[object, int] = {}
        self._steps: list[Json] = data["steps"]
        self._links: dict[tuple[int, int, str], dict[int, int]] = {}  # steps, and ops passed
        self._facts: dict[tuple[int, str], dict[str, None]] = {}  # by who states them
        for step in self._steps:
            head = self._maker(step)
            for link in step["from"]:
                self._link(link, head)
            if step["omitted_sources"]:
                self.edges[Edge(self._node("note", ["more steps, not shown"], head), head)] = None
        for value in data["values"]:
            self._value(value)
        if "equal" in data:
            self._equality(data["equal"])
        if "contradiction" in data:
            self._contradiction(data["contradiction"])
        for name, symbol in data["symbols"].items():
            if (key := (symbol["op"], symbol["at"])) in self._numbers:
                self._note([name, *wrap(symbol["reason"], _NOTE_WIDTH)], self._numbers[key])
        for (head, stater), conditions in self._facts.items():
            self._note([*conditions, *wrap(stater, _NOTE_WIDTH)], head)
        for (tail, head, _), passed in self._links.items():
            self.edges[Edge(tail, head, _shown(self._label(passed)))] = None

    def _label(self, passed: dict[int, int]) -> list[str]:
        """The value on an edge, and which of its sizes pass ops that are not drawn."""
        folded: dict[int, list[str]] = {}
        for number, through in passed.items():
            if through:
                folded.setdefault(through, []).append(self._steps[number]["part"])
        step = self._steps[next(iter(passed))]
        return [f"{step['value']}: {step['type']}"] + [
            f"{', '.join(sorted(names))} unchanged through {counted(through, 'op')}"
            for through, names in folded.items()
        ]

    def _node(self, kind: str, lines: list[str], key: object = None) -> int:
        key = key if isinstance(key, tuple) else (kind, key, *lines)
        if key not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(Node(kind, _shown(lines)))
        return self._numbers[key]

    def _maker(self, step: Json) -> int:
        if step["kind"] == "argument":
            return self._node("op", [op_title(step), "enters its region"])
        if "op" in step:
            return self._node("op", [op_title(step)], (step["op"], step["at"]))
        return self._node("input", [f"{step['kind']} {step['value']}"])

    def _link(self, link: Json, head: int) -> None:
        step = self._steps[link["step"]]
        passed = self._links.setdefault((self._maker(step), head, step["value"]), {})
        passed[link["step"]] = link["through"]

    def _note(self, lines: list[str], head: int) -> None:
        self.edges[Edge(self._node("note", lines), head)] = None

    def _proof(self, proof: Json, head: int) -> None:
        for fact in proof["facts"]:
            self._facts.setdefault((head, _stater(fact)), {})[fact["expr"]] = None
        if proof["omitted_facts"]:
            self._note([counted(proof["omitted_facts"], "more fact")], head)

    def _value(self, value: Json) -> None:
        head = self._node("answer", [value["name"], value["type"]])
        for size in value["sizes"]:
            self._link(size, head)
            self._proof(size, head)
        if lost := value.get("unknown"):
            tail = self._node("fault", [op_title(lost), *wrap(lost["cause"], _NOTE_WIDTH)])
            self.edges[Edge(tail, head, _shown([f"{lost['value']}: ?"]))] = None
        for advice in value["advice"]:
            self._note([shlex.join(advice["options"]), f"gives {advice['gives']}"], head)

    def _equality(self, equal: Json) -> None:
        head = self._node("answer", [verdict(equal)])
        self._proof(equal, head)
        for side in equal["a"], equal["b"]:
            if "step" in side:
                self._link(side, head)

    def _contradiction(self, contradiction: Json) -> None:
        first_line = contradiction["message"].partition("\n")[0].removesuffix(":")
        fault = self._node("fault", wrap(first_line, _NOTE_WIDTH))
        for clash in contradiction["clashes"]:
            head = fault
            if "expr" in clash:
                head = self._node("note", [clash["expr"], *wrap(_stater(clash), _NOTE_WIDTH)])
                self.edges[Edge(head, fault)] = None
            for size in clash["sizes"]:
                self._link(size, head)


def _stater(fact: Json) -> str:
    verb = {"requirement": "requires", "assumption": "assumes"}.get(fact["kind"])
    return f"{op_title(fact)} {verb} that {fact['reason']}" if verb else source(fact)


def _shown(lines: list[str]) -> tuple[str, ...]:
    return tuple(clipped(printable(line), _MAX_LINE) for line in lines[:_MAX_LINES])


def _dot_text(lines: tuple[str, ...]) -> str:
    """Graphviz reads backslash escapes and HTML entities even in a quoted label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def dot(data: Json) -> str:
    graph = _Graph(data)
    lines = [
        "digraph explanation {",
        "  graph [ranksep=0.2, nodesep=0.4, pad=0.2]",
        '  node [shape=box, style="rounded,filled", color="#57606a", height=0.3,'
        " fontname=Helvetica, fontsize=11]",
        '  edge [color="#57606a", arrowsize=0.7, fontname=Helvetica, fontsize=10]',
    ]
    for number, node in enumerate(graph.nodes):
        shape = ", shape=note, style=filled" * (node.kind == "note")
        label = _dot_text(node.lines)
        lines.append(f'  n{number} [label={label}, fillcolor="{_FILLS[node.kind]}"{shape}]')
    for edge in graph.edges:
        padded = tuple(f"  {line}  " for line in edge.lines)
        look = f"label={_dot_text(padded)}" if padded else "style=dashed"
        lines.append(f"  n{edge.tail} -> n{edge.head} [{look}]")
    return "\n".join([*lines, "}"])


def _mermaid_text(lines: tuple[str, ...]) -> str:
    """Mermaid reads HTML, Markdown and directives in a label, so other signs go by number."""

    def escaped(line: str) -> str:
        return "".join(c if c.isalnum() or c in " ,.+-/=()[]?" else f"#{ord(c)};" for c in line)

    return '"' + "<br>".join(map(escaped, lines)) + '"'


def mermaid(data: Json) -> str:
    graph = _Graph(data)
    lines = ["flowchart TD"]
    for number, node in enumerate(graph.nodes):
        lines.append(f"  n{number}[{_mermaid_text(node.lines)}]:::{node.kind}")
    for edge in graph.edges:
        arrow = f"-->|{_mermaid_text(edge.lines)}|" if edge.lines else "-.->"
        lines.append(f"  n{edge.tail} {arrow} n{edge.head}")
    lines += [f"  classDef {kind} fill:{fill},color:#000" for kind, fill in _FILLS.items()]
    return "\n".join(lines)
