"""The steps of an explanation as JSON data, within fixed limits."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress

from constraints import ConstraintStore, ContradictionError, Dim
from infer_rules import ShapeOrData
from symshape.analysis.facts import Fact
from symshape.explanation.parts import symbols_in
from symshape.explanation.probing import Site, is_fixed
from symshape.explanation.tracing import Origin, Tracer, maker
from symshape.ir.graph import Op, Value
from symshape.ir.program import Program
from symshape.reporting.entries import Entries, Json, place
from symshape.reporting.table import describe
from symshape.support.text import clipped

MAX_STEPS = 40  # new ones for each size
MAX_ALL_STEPS = 400
MAX_LISTED = 8  # sources of a step, values, symbols, clashing facts
MAX_FACTS = 20  # of one proof, and definitions
MAX_TEXT = 300


class Record:
    """Numbers the steps, so that chains share them and the data is flat however long they are."""

    def __init__(self, program: Program, tracer: Tracer, names: Iterable[str]) -> None:
        self.tracer = tracer
        self._entries = Entries(set(names))
        self.steps: list[Json] = []
        self.symbols: dict[str, None] = {}  # those that the steps mention
        self._numbers: dict[Site, int] = {}
        self._names = {value: name for name, value in program.by_name().items()}
        self._names |= {value: name for name, value in program.inputs.items()}

    def name(self, value: Value) -> str:
        # A version of a value that is written in place has no name of its own.
        named = value.source if isinstance(value.source, Value) else value
        return self._names.get(named, named.name)

    def size(self, size: Dim) -> int | str:
        shown = self._entries.size(size)
        return shown if isinstance(shown, int) else clipped(shown, MAX_TEXT)

    def type(self, answer: ShapeOrData) -> str:
        return clipped(describe(self._entries.value(answer)), MAX_TEXT)

    def fact(self, fact: Fact) -> Json:
        """The fact in solved form where that is one line: `h % 16 == 0`, however it was stated."""
        with suppress(ContradictionError):
            lines = ConstraintStore([fact.condition]).solved_form()
            fact = fact._replace(condition=lines[0].condition) if len(lines) == 1 else fact
        entry = self._entries.fact(fact)
        return entry | {"expr": clipped(entry["expr"], MAX_TEXT)}

    def proof(self, facts: Sequence[Fact]) -> Json:
        shown = two_ends(facts, MAX_FACTS)
        return {"facts": list(map(self.fact, shown)), "omitted_facts": len(facts) - len(shown)}

    def definitions(self) -> dict[str, str]:
        """The latest, which are those that the shown formulas name first."""
        latest = list(self._entries.printer.definitions.items())[-MAX_FACTS:]
        return {name: clipped(text, MAX_TEXT) for name, text in latest}

    def chain(self, site: Site) -> Json:
        """A link to the step that made a size. The steps before it are recorded, nearest first."""
        limit = min(len(self.steps) + MAX_STEPS, MAX_ALL_STEPS)
        waiting: deque[tuple[Json, Origin]] = deque()
        link = self._link(site, waiting)
        while waiting:
            step, origin = waiting.popleft()
            room = min(MAX_LISTED, max(limit - len(self.steps), 0))
            step["from"] = [self._link(source, waiting) for source in origin.sources[:room]]
            step["omitted_sources"] = len(origin.sources) - len(step["from"])
        return {
            "value": self.name(site.value),
            "part": site.part,
            "size": self.size(site.size),
        } | link

    def _link(self, site: Site, waiting: deque[tuple[Json, Origin]]) -> Json:
        origin = self.tracer.origin(site)
        if origin.site not in self._numbers:
            self._numbers[origin.site] = len(self.steps)
            self.steps.append(self._step(origin.site))
            waiting.append((self.steps[-1], origin))
        return {"step": self._numbers[origin.site], "through": origin.through}

    def _step(self, site: Site) -> Json:
        self.symbols |= dict.fromkeys(sorted(symbols_in(site.size)))
        step = {"value": self.name(site.value), "part": site.part, "size": self.size(site.size)}
        return step | {"type": self.type(self.tracer.answer(site.value))} | self.made(site.value)

    def made(self, value: Value) -> Json:
        if op := maker(value):
            return {"kind": "result" if value.defining_op else "argument"} | located(op)
        return {"kind": "constant" if is_fixed(value) else "input"}


def two_ends(facts: Sequence[Fact], most: int) -> Sequence[Fact]:
    """Of too long a chain, the first and the last facts."""
    return facts if len(facts) <= most else [*facts[: most // 2], *facts[-(most // 2) :]]


def located(op: Op) -> Json:
    return {"op": op.name, "at": place(op)}
