"""The report: every value's shape, and the conditions under which the model runs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import Any

from constraints import Dim, DimExpr, Printer
from infer_rules import Item, Null, ShapeOrData, Tensor, TensorArray, TensorList, Unknown
from infer_rules.core.call import MAX_RANK
from infer_rules.core.values import Maybe, Ragged, varies
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.declared_types import contradicted_labels, stale_claims
from symshape.analysis.facts import Fact
from symshape.analysis.refinement import Refinement
from symshape.formats.loading import read
from symshape.inputs.options import Shapes, analyse
from symshape.ir.graph import Op, Value
from symshape.support.memory import collector_paused
from symshape.support.progress import stage
from symshape.support.text import clipped

FORMAT_VERSION = 1

Json = dict[str, Any]


class Entries:
    """Turns answers and facts into JSON, with one table of definitions for them all."""

    def __init__(self, taken: Container[str]) -> None:
        self.printer = Printer(taken)
        self._entries: dict[ShapeOrData, Json] = {}

    def size(self, dim: Dim) -> int | str:
        return int(dim) if isinstance(dim, int) else self.printer.show(dim)

    def _item(self, item: Item) -> int | str | None:
        return self.size(item) if isinstance(item, int | DimExpr) else None

    def value(self, answer: ShapeOrData) -> Json:
        """Equal answers share one entry."""
        return self._entries.get(answer) or self._entries.setdefault(answer, self._entry(answer))

    def values(self, refinement: Refinement, values: Mapping[str, Value]) -> Json:
        """Most values share their answer with others, so each answer is refined only once."""
        answers = refinement.unrefined(values.values())
        distinct = dict(zip(map(id, answers), answers, strict=True))
        entries = {
            key: self.value(refinement.solved.refine(answer)) for key, answer in distinct.items()
        }
        return dict(zip(values, map(entries.__getitem__, map(id, answers)), strict=True))

    def _entry(self, answer: ShapeOrData) -> Json:
        if isinstance(answer, Tensor):
            show = self.printer.show
            sizes = [size if type(size) is int else show(size) for size in answer.shape]
            entry: Json = {"dtype": answer.dtype._value_, "shape": sizes}
            data = answer.data
            if data is not None and len(data) <= 2 * MAX_RANK and not answer.dtype.is_float:
                entry["data"] = list(map(self._item, data))
            return entry
        if isinstance(answer, Ragged):
            shape = [None if varies(size) else self.size(size) for size in answer.sizes]
            return {"dtype": answer.dtype and answer.dtype.value, "shape": shape}
        if isinstance(answer, Maybe):
            return self.value(answer.content) | {"present": self.size(answer.present)}
        if isinstance(answer, Unknown):
            return {
                "dtype": answer.dtype and answer.dtype.value,
                "shape": None,
                "cause": answer.cause,
            }
        if isinstance(answer, TensorList):
            return {"items": list(map(self.value, answer.items))}
        if isinstance(answer, TensorArray):
            entry = {"length": self.size(answer.length)}
            if answer.items is not None:
                entry["items"] = list(map(self.value, answer.items))
            elif answer.element is not None:
                entry["element"] = self.value(answer.element)
            return entry
        assert isinstance(answer, Null)
        return {"null": True}

    def fact(self, fact: Fact) -> Json:
        entry = {
            "expr": self.printer.show(fact.condition),
            "kind": fact.kind,
            "reason": fact.reason,
        }
        return entry | {"op": fact.op.name, "at": place(fact.op)} if fact.op else entry


def place(op: Op) -> str:
    """Where an op is, for a person who has the file."""
    result = next((value.name for value in op.results if value.name), "")
    return f"{op.label} {result}" if op.label and result.startswith("%") else op.label or result


class Report:
    """What `symshape infer` prints. `str()` gives its table."""

    def __init__(
        self, analysis: ShapeConstraintIRAnalysis, values: Iterable[str] | None = None
    ) -> None:
        self.analysis = analysis
        self._chosen = None if values is None else {n: analysis.program.value(n) for n in values}
        with collector_paused(), stage(lambda: "writing the report"):
            self._dict = self._written()

    def __getstate__(self) -> dict[str, Any]:
        """A pickled report is its data, without the analysis and the model behind it."""
        return {"_dict": self._dict, "_chosen": None if self._chosen is None else {}}

    def to_dict(self) -> Json:
        """The report as JSON data. Equal values share one entry: copy before editing."""
        return self._dict

    def to_json(self) -> str:
        """One line for each value and each constraint."""
        texts: dict[int, str] = {}

        def text(item: object) -> str:
            return texts.get(id(item)) or texts.setdefault(id(item), json.dumps(item))

        quoted = json.encoder.encode_basestring_ascii
        sections = []
        for key, part in self._dict.items():
            if isinstance(part, dict) and part:
                rows = ",\n  ".join(
                    [f"{quoted(name)}: {text(item)}" for name, item in part.items()]
                )
                sections.append(f'"{key}": {{\n  {rows}\n }}')
            elif isinstance(part, list) and part:
                rows = ",\n  ".join(map(text, part))
                sections.append(f'"{key}": [\n  {rows}\n ]')
            else:
                sections.append(f'"{key}": {json.dumps(part)}')
        return "{\n " + ",\n ".join(sections) + "\n}"

    def __str__(self) -> str:
        from symshape.reporting.table import plain_table

        return plain_table(self._dict, everything=self._chosen is not None)

    def _written(self) -> Json:
        analysis = self.analysis
        program, refinement = analysis.program, analysis.refinement()
        entries = Entries(analysis.symbol_names())
        value, answer = entries.value, refinement.answer
        chosen = program.by_name() if self._chosen is None else self._chosen
        declared = refinement.of_kind("declaration")
        report = {
            "format_version": FORMAT_VERSION,
            "inputs": {n: value(analysis.inference.get(v)) for n, v in program.inputs.items()},
            "outputs": {name: value(answer(each)) for name, each in program.outputs.items()},
            "values": entries.values(refinement, chosen),
            "constraints": list(map(entries.fact, [*declared, *refinement.requirements])),
            "assumptions": list(map(entries.fact, refinement.assumptions)),
        }
        report["symbols"] = self._symbols(entries)
        report["definitions"] = entries.printer.definitions
        report["unknown"] = self._unknown()
        report["warnings"] = self._warnings()
        return report

    def _symbols(self, entries: Entries) -> Json:
        """The symbols that need a word: those renamed from the file, and the fresh ones."""
        labels = self.analysis.symbols.labels
        found: Json = {name: {"label": label} for name, label in labels.items()}
        for name, (fresh, op) in self.analysis.refinement().fresh.items():
            if entries.printer.has_shown(fresh.symbol):
                lo, hi = self.analysis.store.quick_bounds(fresh.symbol)
                found[name] = {
                    "reason": fresh.reason,
                    "op": op.name,
                    "at": place(op),
                    "min": lo if isinstance(lo, int) else None,
                    "max": hi if isinstance(hi, int) else None,
                }
        return found

    def _unknown(self) -> list[Json]:
        """Each cause of unknown shapes, with the first value that it affects and their number."""
        refinement = self.analysis.refinement()
        if not refinement.has_unknown():
            return []
        found: dict[str, Json] = {}
        for name, value in self.analysis.program.by_name().items():
            if isinstance(answer := refinement.answer(value), Unknown):
                entry = {"cause": answer.cause, "first": name, "count": 0}
                found.setdefault(answer.cause, entry)["count"] += 1
        return list(found.values())

    def _warnings(self) -> list[str]:
        analysis = self.analysis
        program = analysis.program
        warnings = list(analysis.warnings)
        if not analysis.refinement().assumptions_hold:
            warnings.append("the constraints rule out an assumption, so formulas may not be exact")
        if lacking := {call for call in program.calls() if call.rule is None}:
            for name, count in Counter(
                op.name for op in program.walk() if op.call in lacking
            ).items():
                times = f", in {count} places" * (count > 1)
                warnings.append(f"{clipped(name)} has no rule, so its results are unknown{times}")
        return warnings + contradicted_labels(analysis) + stale_claims(analysis)


def infer(
    model: Any,
    *,
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    values: str | Iterable[str] | None = None,
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
) -> Report:
    """Infer all of a model: a path, or anything else that `load` takes.

    `shapes` names or fixes the inputs' sizes, as in `{"x": "batch,3,h,w"}`. `assume` declares
    conditions on them. `untie` names labels whose axes each get a size of their own. `values` keeps
    the report to these values. It raises ShapeError if shapes contradict each other, and
    ModelError if the model or the request is unusable.
    """
    with collector_paused():
        program = read(model, writable=False)
        analysis = analyse(
            program, shapes=shapes, assume=assume, freeze_defaults=freeze_defaults, untie=untie
        )
        return Report(analysis, [values] if isinstance(values, str) else values)
