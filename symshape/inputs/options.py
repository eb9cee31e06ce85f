"""An analysis of a model, under what the user says of its inputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from constraints import Dim, DimExpr, FormulaError, eq, is_symbol, parse_dim, substitute
from infer_rules import ModelError, ShapeError, Tensor, Unknown
from infer_rules.core.call import MAX_RANK
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.loading import load
from symshape.inputs.named_sizes import fix_sizes, refusal, rename_sizes
from symshape.inputs.ties import note_replaced, untie_labels, without_false_ties
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import InputSymbols, Label
from symshape.support.text import no_such

Shapes: TypeAlias = Mapping[str, str | Sequence[Label]]

_KEEP = (None, -1, "-1", "?", "*", "_", "None")


def analyse(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> ShapeConstraintIRAnalysis:
    """It starts from what passes have told the program's shared analysis.

    That analysis and the program are left as they are: these choices hold for this call alone.
    """
    program = load(model)
    conditions = [assume] if isinstance(assume, str) else list(assume)
    labels = [untie] if isinstance(untie, str) else list(untie)

    def untied(fixed: Mapping[str, int] | None, more: Sequence[str]) -> ShapeConstraintIRAnalysis:
        if program.shared_analysis:
            analysis: ShapeConstraintIRAnalysis = program.shared_analysis.copy()
        else:
            analysis = ShapeConstraintIRAnalysis(program, program.symbols.copy())
        analysis.symbols.trust_declared = trust_declared
        if freeze_defaults:
            for value, default in program.defaults.items():
                analysis.set_shape_or_data(value, default)
        untie_labels(analysis, [*labels, *more])
        if shapes:
            _set_shapes(analysis, shapes)
        if rename:
            rename_sizes(analysis, rename)
        if fixed:
            fix_sizes(analysis, fixed)
        for condition in conditions:
            analysis.assume(condition)
        return analysis

    if not sizes:
        return without_false_ties(partial(untied, None))
    try:
        analysis = without_false_ties(partial(untied, sizes))
        analysis.refinement()
    except ShapeError as error:
        # Only a contract in which the sizes are still open can name the nearest valid ones.
        with suppress(ShapeError):
            error = refusal(without_false_ties(partial(untied, None)), sizes) or error
        raise error from None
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


def _size(symbols: InputSymbols, label: Label, unnamed: str) -> Dim:
    if isinstance(label, str):
        # A file's `past + 1` is only a name, but the same text from the user is a formula.
        if symbols.name_for(label) not in symbols.claimed:
            label = symbols.name_for(label)
        if re.fullmatch(r"[-+]?[0-9][0-9.e]*", label) and not re.fullmatch(r"[0-9]{1,18}", label):
            raise ModelError(f"a size is a whole number from 0 up, or a name, not {label}")
        if label in symbols.by_name:
            return symbols.by_name[label]
        if re.fullmatch(r"\w+", label):
            return symbols.size(label, unnamed)
        try:
            return parse_dim(label, lambda name: _size(symbols, name, name))
        except FormulaError as error:
            raise ModelError(str(error)) from None
    if isinstance(label, int) and label < 0:
        raise ModelError(f"a size is a whole number from 0 up, or a name, not {label}")
    return symbols.size(label if isinstance(label, DimExpr | None) else int(label), unnamed)


def disputed_labels(program: Program, numbers: Mapping[str, Sequence[int | None]]) -> list[str]:
    """The labels that stand on several axes, to which these shapes give different numbers."""
    given: dict[str, set[int | None]] = {name: set() for name in program.symbols.shared()}
    for name, shape in numbers.items():
        declared = getattr(input_named(program, name).declared, "shape", None) or ()
        for size, number in zip(declared, shape, strict=False):
            given.get(str(size), set()).add(number)
    return [name for name, found in given.items() if len(found - {None}) > 1]


def _set_shapes(analysis: ShapeConstraintIRAnalysis, shapes: Shapes) -> None:
    """A size that the file names is renamed or fixed in every input that has it.

    If the user gives its axes different sizes, each gets its own, and the others keep the name.
    """
    given = {name: _given_sizes(analysis, name, spelled) for name, spelled in shapes.items()}
    changes = [(old, new) for pairs in given.values() for old, new in pairs if new is not None]
    wishes: dict[str, set[Dim]] = {}
    for before, size in changes:
        if before is not None and is_symbol(before):
            wishes.setdefault(str(before), set()).add(size)
    renamed = {name: next(iter(sizes)) for name, sizes in wishes.items() if len(sizes) == 1}
    fixed = {name: size for name, size in renamed.items() if isinstance(size, int)}

    def with_numbers(size: Dim) -> Dim:
        """If the user fixes `past` in one input, put that number into their `past + seq` too."""
        return size if is_symbol(size) else substitute(size, fixed)

    renamed = {name: with_numbers(size) for name, size in renamed.items()}
    for name, value in analysis.program.inputs.items():
        old = analysis.get_shape_or_data(value)
        new = old.mapped(lambda dim: substitute(dim, renamed))
        if name in given and isinstance(old, Tensor | Unknown) and old.dtype:
            kept = new.shape if isinstance(new, Tensor) else ()
            shape = [
                kept[i] if s is None else with_numbers(s) for i, (_, s) in enumerate(given[name])
            ]
            new = Tensor(shape, old.dtype, old.data if old.shape == tuple(shape) else None)
        if new != old:
            if isinstance(new, Tensor) and new.data is None:
                new = analysis.symbols.with_contents(name, new)
            analysis.set_shape_or_data(value, new)
    analysis.rename(renamed)
    known = analysis.symbols.by_name
    note_replaced(analysis, [name for name, sizes in wishes.items() if sizes != {known[name]}])
    for before, size in changes:
        # A formula that symshape wrote, or that a Builder was given, holds unless it disagrees.
        if isinstance(before, DimExpr) and not is_symbol(before):
            same = eq(substitute(before, renamed), with_numbers(size))
            if same is not False:
                analysis.assume(same)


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
            size = _size(analysis.symbols, None if kept else label, f"{name}_{axis}")
        if isinstance(before, int) and size not in (None, before):
            fixed = f"the file fixes axis {axis} of input {name} at {before}"
            if isinstance(size, int):
                raise ModelError(f"{fixed}, so it cannot be {size}")
            analysis.warnings.append(f"{fixed}; it is taken as {size}")
        pairs.append((before, size))
    return pairs
