"""Answers and facts as the JSON entries that every report is made of."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cache
from typing import Any

from constraints import Dim, DimExpr, Printer
from infer_rules import Item, Null, ShapeOrData, Tensor, TensorArray, TensorList, Unknown
from infer_rules.core.alternatives import Alternatives
from infer_rules.core.call import MAX_RANK
from infer_rules.core.context import Fresh
from infer_rules.core.values import Maybe, Ragged, varies
from symshape.analysis.facts import Fact
from symshape.analysis.refinement import Refinement
from symshape.ir.graph import Op, Value

FORMAT_VERSION = 1

Json = dict[str, Any]


class Entries:
    """Turns answers and facts into JSON, with one table of definitions for them all."""

    def __init__(self, taken: Container[str]) -> None:
        self.printer = Printer(taken)
        self._written = cache(lambda size: size if type(size) is int else self.printer.show(size))
        self.value = cache(self._entry)  # Equal answers share one entry.

    def size(self, dim: Dim) -> int | str:
        return int(dim) if isinstance(dim, int) else self.printer.show(dim)

    def _item(self, item: Item) -> int | str | None:
        return self.size(item) if isinstance(item, int | DimExpr) else None

    def values(self, refinement: Refinement, values: Mapping[str, Value]) -> Json:
        """Most values share their answer with others, so each answer is refined only once."""
        answers = refinement.unrefined(values.values())
        keys = list(map(id, answers))
        distinct = dict(zip(keys, answers, strict=True))
        refined = map(refinement.solved.refine, distinct.values())
        entries = dict(zip(distinct, map(self.value, refined), strict=True))
        return dict(zip(values, map(entries.__getitem__, keys), strict=True))

    def _entry(self, answer: ShapeOrData) -> Json:
        if isinstance(answer, Tensor):
            sizes = list(map(self._written, answer.shape))
            entry: Json = {"dtype": answer.dtype._value_, "shape": sizes}
            data = answer.data
            if data is not None and len(data) <= 2 * MAX_RANK and not answer.dtype.is_float:
                entry["data"] = [item if type(item) is int else self._item(item) for item in data]
            return entry
        if isinstance(answer, Ragged):
            shape = [None if varies(size) else self.size(size) for size in answer.sizes]
            return {"dtype": answer.dtype and answer.dtype.value, "shape": shape}
        if isinstance(answer, Maybe):
            return self.value(answer.content) | {"present": self.size(answer.present)}
        if isinstance(answer, Unknown):
            dtype = answer.dtype and answer.dtype.value
            entry = {"dtype": dtype, "shape": None, "cause": answer.cause}
            if isinstance(answer, Alternatives):
                show = self.printer.show
                entry["cases"] = [{"when": show(when)} | self.value(x) for when, x in answer.cases]
            return entry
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


def origin(fresh: Fresh, op: Op) -> Json:
    """What a fresh symbol stands for, and the op that makes it."""
    return {"reason": fresh.reason, "op": op.name, "at": place(op)}
