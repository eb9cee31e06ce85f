"""An analysis of a model, under what the user says of its inputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from constraints import Dim, DimExpr, FormulaError, parse_dim, substitute
from infer_rules import ModelError, Tensor, Unknown
from infer_rules.core.call import MAX_RANK
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.loading import load
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import Label
from symshape.text import no_such

Shapes: TypeAlias = Mapping[str, str | Sequence[Label]]

_KEEP = (None, -1, "-1", "?", "*", "_", "None")


def analyse(
    model: Any,
    *,
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
) -> ShapeConstraintIRAnalysis:
    program = load(model)
    analysis = ShapeConstraintIRAnalysis(program)
    if freeze_defaults:
        for value, default in program.defaults.items():
            analysis.set_shape_or_data(value, default)
    if shapes:
        _set_shapes(analysis, shapes)
    for condition in [assume] if isinstance(assume, str) else assume:
        analysis.assume(condition)
    return analysis


def input_named(program: Program, name: str) -> Value:
    if name not in program.inputs:
        raise ModelError(no_such("input", name, program.inputs))
    return program.inputs[name]


def split_shape(text: str) -> list[Label]:
    """The sizes in `batch,3,h,w`, `[1, 3, 224, 224]`, `1 3 224 224` or `1x3x224x224`."""
    body = text.strip()
    if body[:1] + body[-1:] in ("[]", "()", "{}") and not re.search(r"[()]", body[1:-1]):
        body = body[1:-1].strip()
    if "," in body:
        parts = re.split(r",(?![^(]*\))", body.removesuffix(","))
    elif re.search(r"[0-9?]\s*[x\u00d7]|[x\u00d7]\s*[0-9?-]", body, re.IGNORECASE):
        parts = re.split(r"[x\u00d7]", body, flags=re.IGNORECASE)
        if not all(re.fullmatch(r"-?[0-9]+|\?|[A-Za-z]", part.strip()) for part in parts):
            raise ModelError(f"the shape {text!r} is ambiguous: put commas between its sizes")
    else:
        parts = [body] if re.search(r"[+*/%]| - ", body) else body.split()
    if not all(part.strip() for part in parts):
        raise ModelError(f"the shape {text!r} has an empty size")
    return [part.strip() for part in parts]


def _size(program: Program, label: Label, unnamed: str) -> Dim:
    if isinstance(label, str):
        label = program.symbols.name_for(label)
        if re.fullmatch(r"[-+]?[0-9][0-9.e]*", label) and not re.fullmatch(r"[0-9]{1,18}", label):
            raise ModelError(f"a size is a whole number from 0 up, or a name, not {label}")
        if label in program.symbols.by_name:
            return program.symbols.by_name[label]
        if re.fullmatch(r"\w+", label):
            return program.symbols.size(label, unnamed)
        try:
            return parse_dim(label, lambda name: _size(program, name, name))
        except FormulaError as error:
            raise ModelError(str(error)) from None
    if isinstance(label, int) and label < 0:
        raise ModelError(f"a size is a whole number from 0 up, or a name, not {label}")
    return program.symbols.size(label if isinstance(label, DimExpr | None) else int(label), unnamed)


def _set_shapes(analysis: ShapeConstraintIRAnalysis, shapes: Shapes) -> None:
    """A size that the file names is renamed or fixed in every input that has it."""
    program = analysis.program
    given = {name: _given_sizes(analysis, name, spelled) for name, spelled in shapes.items()}
    changes = [pair for pairs in given.values() for pair in pairs if pair[1] is not None]
    renamed: dict[str, Dim] = {}
    for before, size in changes:
        if isinstance(before, DimExpr) and before.atom and size is not None:
            renamed.setdefault(before.atom.name, size)
    for name, value in program.inputs.items():
        old = analysis.get_shape_or_data(value)
        new = old.mapped(lambda dim: substitute(dim, renamed))
        if name in given and isinstance(old, Tensor | Unknown) and old.dtype:
            kept = new.shape if isinstance(new, Tensor) else ()
            shape = [kept[axis] if s is None else s for axis, (_, s) in enumerate(given[name])]
            new = Tensor(shape, old.dtype, old.data if old.shape == tuple(shape) else None)
        if new != old:
            if isinstance(new, Tensor) and new.data is None:
                new = program.symbols.with_contents(name, new)
            analysis.set_shape_or_data(value, new)
    analysis.rename(renamed)
    for before, size in changes:
        if isinstance(before, DimExpr):
            analysis.add_equal(substitute(before, renamed), size)


def _given_sizes(
    analysis: ShapeConstraintIRAnalysis, name: str, spelled: str | Sequence[Label]
) -> list[tuple[Dim | None, Dim | None]]:
    """For each axis, the file's size and the user's. Either may be None, but not both."""
    program = analysis.program
    old = analysis.get_shape_or_data(input_named(program, name))
    labels = split_shape(spelled) if isinstance(spelled, str) else list(spelled)
    if not isinstance(old, Tensor | Unknown) or old.dtype is None:
        raise ModelError(f"input {name} is no tensor, so it has no shape to give")
    if old.shape is not None and len(old.shape) != len(labels):
        raise ModelError(f"input {name} is {old}, so it needs {len(old.shape)} sizes")
    if len(labels) > MAX_RANK:
        raise ModelError(f"the shape for {name} has rank {len(labels)}; the limit is {MAX_RANK}")
    pairs = []
    for axis, label in enumerate(labels):
        before = None if old.shape is None else old.shape[axis]
        kept = label in _KEEP
        size = None
        if not kept or before is None:
            size = _size(program, None if kept else label, f"{name}_{axis}")
        if isinstance(before, int) and size not in (None, before):
            fixed = f"the file fixes axis {axis} of input {name} at {before}"
            if isinstance(size, int):
                raise ModelError(f"{fixed}, so it cannot be {size}")
            analysis.warnings.append(f"{fixed}; it is taken as {size}")
        pairs.append((before, size))
    return pairs
