"""Writing inferred shapes back into a model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from constraints import Condition, Dim, Printer, identifier, substitute, symbol
from infer_rules import ModelError
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.formats.loading import read
from symshape.formats.metadata import write_metadata
from symshape.formats.registry import format_of
from symshape.inputs.options import Shapes, analyse
from symshape.ir.program import Program
from symshape.support.memory import collector_paused


@collector_paused
def annotate(
    model: Any,
    *,
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
) -> Any:
    """A copy of the model in which every value has its element type and shape.

    An ONNX model gives a ModelProto, and a Paddle program its JSON data. The choices are those of
    `infer`. Nodes and weights stay as they are.
    """
    if isinstance(model, Program):
        raise ModelError("annotate takes a path or a model, not a Program")
    program = read(model, writable=True, copy=True)
    analysis = analyse(
        program, shapes=shapes, assume=assume, freeze_defaults=freeze_defaults, untie=untie
    )
    return annotate_source(analysis)


def annotate_source(analysis: ShapeConstraintIRAnalysis) -> Any:
    """Annotate, in place, what the analysed program was read from."""
    program = analysis.program
    printer = Printer(analysis.symbol_names())
    notes = format_of(program).annotate(analysis, printer)
    # The annotations may hold only under the declarations, so those go with them.
    declared = [fact.condition for fact in Contract.of(analysis).declarations]
    contract = stored_conditions(analysis, declared)
    write_metadata(program, contract, printer.definitions, notes)
    return program.source


def stored_conditions(
    analysis: ShapeConstraintIRAnalysis, conditions: Iterable[Condition]
) -> list[str]:
    """Conditions as text, in the names that the inputs' sizes will have when the file is read."""
    program = analysis.program
    names: dict[str, Dim] = {}
    for name, value in () if format_of(program).keeps_labels else program.inputs.items():
        for axis, size in enumerate(getattr(analysis.get_shape_or_data(value), "shape", ()) or ()):
            if not isinstance(size, int) and size.atom:
                names.setdefault(str(size), symbol(identifier(f"{name}_{axis}")))
    return list(dict.fromkeys(str(substitute(condition, names)) for condition in conditions))
