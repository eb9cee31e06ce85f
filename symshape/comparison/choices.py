"""What the user says of the inputs, applied to two models that may name their sizes differently."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from infer_rules import ModelError, ShapeError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.inputs.named_sizes import fix_sizes, refusal, rename_sizes, symbol_named
from symshape.inputs.options import Shapes, analyse
from symshape.inputs.ties import input_symbols
from symshape.ir.program import Program
from symshape.ir.symbols import is_placeholder
from symshape.support.text import no_such

_T = TypeVar("_T")
_Analyses = Sequence[ShapeConstraintIRAnalysis]


def analysed(
    programs: Sequence[Program], shapes: Shapes, untie: Sequence[str], **flags: Any
) -> list[ShapeConstraintIRAnalysis]:
    """Each choice holds for the models that know its name, and one of them must."""
    _check_known("input", shapes, {name for program in programs for name in program.inputs})
    labels = [{*p.symbols.by_name, *p.symbols.labels.values()} for p in programs]
    _check_known("label", [x for x in untie if not is_placeholder(x)], set().union(*labels))
    return [
        analyse(
            program,
            shapes={name: shape for name, shape in shapes.items() if name in program.inputs},
            untie=[label for label in untie if label in known],
            **flags,
        )
        for program, known in zip(programs, labels, strict=True)
    ]


def _check_known(what: str, names: Iterable[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            raise ModelError(no_such(what, name, sorted(known)))


def apply_names(analyses: _Analyses, rename: Mapping[str, str]) -> None:
    for analysis, share in zip(analyses, _shares(analyses, rename), strict=True):
        rename_sizes(analysis, share)


def fixed(analyses: _Analyses, sizes: Mapping[str, int]) -> _Analyses:
    copies = [analysis.copy() for analysis in analyses] if sizes else analyses
    for analysis, share in zip(copies, _shares(analyses, sizes), strict=True):
        fix_sizes(analysis, share)
    return copies


def explained(error: ShapeError, analyses: _Analyses, sizes: Mapping[str, int]) -> ShapeError:
    """The nearest valid sizes, if it is the given ones that neither model takes."""
    with suppress(ShapeError):
        for analysis, share in zip(analyses, _shares(analyses, sizes), strict=True):
            if found := refusal(analysis, share):
                return found
    return error


def _shares(analyses: _Analyses, wishes: Mapping[str, _T]) -> list[dict[str, _T]]:
    shares = [{k: v for k, v in wishes.items() if symbol_named(a, k)} for a in analyses]
    known = {name for analysis in analyses for name in input_symbols(analysis)}
    _check_known("size", wishes, known.union(*shares))
    return shares


def declare(analyses: _Analyses, conditions: Iterable[Any]) -> None:
    for condition in conditions:
        errors = []
        for analysis in analyses:
            try:
                analysis.assume(condition)
            except ModelError as error:
                errors.append(error)
        if len(errors) == len(analyses):
            raise errors[0]
