"""Writing inferred shapes back into a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from constraints import Condition, Dim, Printer, identifier, substitute, symbol
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.formats.base import Inputs
from symshape.formats.loading import read
from symshape.formats.metadata import write_metadata
from symshape.formats.registry import format_of
from symshape.inputs.options import Shapes, analyse
from symshape.support.memory import collector_paused


@collector_paused
def annotate(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> Any:
    """A copy of the model in which every value has its element type and shape.

    An ONNX model gives a ModelProto, and a Paddle program its JSON data. The choices are those of
    `infer`. Nodes and weights stay as they are. A Program is written with the edits that it has
    had, and is not changed itself.
    """
    program = read(model, writable=True, copy=True)
    analysis = analyse(
        program,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    )
    return annotate_source(analysis.on_copy_of_program() if program is model else analysis)


def annotate_source(analysis: ShapeConstraintIRAnalysis) -> Any:
    """Annotate, in place, what the analysed program was read from."""
    program, format = analysis.program, format_of(analysis.program)
    format.check_writable(program, "annotate")
    printer = Printer(analysis.symbol_names())
    is_edited = program.is_edited
    notes = format.annotate(analysis, printer)
    # The annotations may hold only under the declarations, so those go with them.
    declared = [fact.condition for fact in Contract.of(analysis).declarations]
    inputs = {value: analysis.get_shape_or_data(value) for value in program.inputs.values()}
    if is_edited:  # Fresh symbols are numbered by their ops' places, which the edits have moved.
        named = {atom for x in inputs.values() for size in x.formulas() for atom in size.symbols}
        declared = [condition for condition in declared if condition.symbols <= named]
    contract = stored_conditions(analysis, declared)
    if is_edited:
        format.write(program, Inputs(inputs, (), analysis.symbols.labels, names_every_size=False))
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
