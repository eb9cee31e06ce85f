"""Rewriting a model with what is known of its shapes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from constraints import Condition, DimExpr, Printer, eq
from infer_rules import ModelError, ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Source
from symshape.contracts.contract import Contract
from symshape.contracts.elements import for_every_element
from symshape.formats.base import Inputs
from symshape.formats.loading import read
from symshape.formats.metadata import write_metadata
from symshape.formats.registry import format_of
from symshape.inputs.options import Shapes, analyse
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import InputSymbols
from symshape.support.memory import collector_paused
from symshape.support.text import no_such
from symshape.writing.annotation import stored_conditions

TARGETS = ("onnxruntime", "tvm", "iree")


class Simplified(NamedTuple):
    model: Any
    changes: dict[str, int]  # how often each thing was done
    ops_before: int
    ops_after: int
    contract: list[str]  # for a person: what holds for every element of an input stands once
    warnings: list[str]  # what is left that the target is known to fail on


@collector_paused
def simplify(
    model: Any,
    *,
    target: str = "onnxruntime",
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> Any:
    """A copy of the model that computes its sizes in the way that suits the target.

    An ONNX model gives a ModelProto, and a Paddle program its JSON data. A loaded Program is
    changed itself, and is written with the edits that it has had. Each op that is left and
    that the target is known to fail on gives a UserWarning.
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
    done = simplify_source(analysis, target, freeze_defaults=freeze_defaults)
    for line in done.warnings:
        warnings.warn(line, stacklevel=3)  # past the decorator
    return done.model


def simplify_source(
    analysis: ShapeConstraintIRAnalysis, target: str, *, freeze_defaults: bool = False
) -> Simplified:
    """Simplify the analysed program, and in place what it was read from."""
    from symshape.passes.pipelines import COMPILERS, for_compiler, for_runtime

    program, format = analysis.program, format_of(analysis.program)
    if target not in TARGETS:
        raise ModelError(no_such("target", target, TARGETS))
    format.check_writable(program, "write")
    if compiler := COMPILERS.get(target):
        compiler.check_format(program)
    names_sizes = compiler is not None and not compiler.reads_annotations
    analysis = analysis.with_exact_formulas_if_needed()
    inputs = {value: analysis.get_shape_or_data(value) for value in program.inputs.values()}
    frozen = set(program.defaults) if freeze_defaults else set()
    conditions = _contract(analysis, inputs.values(), with_assumptions=compiler is not None)
    if names_sizes:
        conditions += _name_formulas(analysis.symbols, inputs)
    contract = stored_conditions(analysis, conditions)
    short = for_every_element(conditions, Contract.of(analysis).inputs).values()
    shown = stored_conditions(analysis, short)
    before = _op_count(program)
    format.prepare_rewrite(analysis)
    if compiler:
        changes, left = for_compiler(analysis, compiler)
    else:
        changes, left = for_runtime(analysis, _declared(analysis)), []
    is_annotated = compiler is not None and compiler.reads_annotations
    definitions = _annotate(analysis, conditions) if is_annotated else {}
    written = Inputs(inputs, frozen, analysis.symbols.labels, names_every_size=names_sizes)
    write_metadata(program, contract, definitions, format.write(program, written))
    return Simplified(program.source, changes, before, _op_count(program), shown, left)


def _annotate(analysis: ShapeConstraintIRAnalysis, contract: list[Condition]) -> Mapping[str, str]:
    """Annotate the rewritten program, and give the definitions of its long formulas."""
    analysis = analysis.copy()
    for condition in contract:  # The ops that required it may be gone.
        analysis.assume(condition)
    printer = Printer(analysis.symbol_names())
    format_of(analysis.program).annotate(analysis, printer)
    return printer.definitions


def _op_count(program: Program) -> int:
    uncounted = format_of(program).uncounted_ops
    return sum(op.name not in uncounted for op in program.walk())


def _declared(analysis: ShapeConstraintIRAnalysis) -> list[Condition]:
    """A stored contract repeats what the ops require, so it must not excuse any of them."""
    declarations = Contract.of(analysis).declarations
    return [fact.condition for fact in declarations if fact.source is Source.USER]


def _contract(
    analysis: ShapeConstraintIRAnalysis, inputs: Iterable[ShapeOrData], *, with_assumptions: bool
) -> list[Condition]:
    """The conditions that speak of the inputs alone."""
    named = {atom for x in inputs for formula in x.formulas() for atom in formula.symbols}
    lines = Contract.of(analysis).checkable(named, with_assumptions=with_assumptions)
    return [fact.condition for fact in lines]


def _name_formulas(symbols: InputSymbols, inputs: dict[Value, ShapeOrData]) -> list[Condition]:
    """TVM misreads a formula as an input's size. Give it a name, and say what that equals."""
    names: dict[DimExpr, DimExpr] = {}
    for value, x in inputs.items():
        for axis, size in enumerate(x.shape if isinstance(x, Tensor) else ()):
            if isinstance(size, DimExpr) and not str(size).isidentifier() and size not in names:
                names[size] = symbols.new(f"{value.name}_{axis}")
        inputs[value] = x.mapped(lambda size: names.get(size, size))  # type: ignore[arg-type]
    return [c for size, name in names.items() if isinstance(c := eq(name, size), Condition)]
