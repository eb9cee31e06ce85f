"""Inferred types, written into an ONNX model's inputs, outputs and `value_info`."""

from __future__ import annotations

from constraints import Dim, Printer
from infer_rules import ShapeOrData, Tensor, Unknown
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.onnx.declaring import type_of
from symshape.formats.onnx.messages import GraphProto, TypeProto, ValueInfoProto
from symshape.ir.graph import Block, Value


class Annotator:
    """Changes the model that the analysed program was read from."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis, printer: Printer) -> None:
        self._analysis, self._printer = analysis, printer
        self._hidden = _hidden_values(analysis)
        self._types: dict[ShapeOrData, TypeProto | None] = {}
        # A label such as `past + 1` stays only where it is true, or it would pass for a formula.
        symbols = analysis.symbols
        self._labels = {
            name: label
            for name, label in symbols.labels.items()
            if name not in symbols.claimed or analysis.is_equal(name, symbols.claimed[name])
        }

    def annotate(self) -> None:
        analysis = self._analysis
        program = analysis.program
        # An input keeps its own symbols, or nothing would say what the formulas are made of.
        for value in program.inputs.values():
            if isinstance(answer := analysis.get_shape_or_data(value), Tensor):
                self._describe(value.source, answer)
        for block in program.block.with_inner_blocks():
            if isinstance(block.source, GraphProto) and not _in_function(block):
                self._annotate_graph(block)

    def _answer(self, value: Value) -> ShapeOrData:
        found = self._analysis.refinement().answer(value)
        if value not in self._hidden or isinstance(found, Unknown):
            return found
        return Unknown("its shape stays hidden", found.dtype if isinstance(found, Tensor) else None)

    def _annotate_graph(self, block: Block) -> None:
        graph, answer = block.source, self._answer
        for value in block.arguments if block.parent else ():
            if isinstance(value.source, ValueInfoProto):
                self._describe(value.source, answer(value))
        for info, value in zip(graph.output, block.results, strict=False):
            self._describe(info, answer(value))
        outputs = {info.name for info in graph.output}
        earlier = {info.name: info for info in graph.value_info}
        for value in (value for op in block.ops for value in op.results if value.name):
            if value.name in earlier:
                self._describe(earlier[value.name], answer(value))
            elif value.name not in outputs and (found := self._type(answer(value))) is not None:
                graph.value_info.add(name=value.name, type=found)

    def _describe(self, info: ValueInfoProto, answer: ShapeOrData) -> None:
        """What the file says stays where nothing better is known."""
        found = self._type(answer)
        kind = info.type.WhichOneof("value")
        if found is None or kind not in (None, found.WhichOneof("value")):
            return
        if kind and isinstance(answer, Unknown):
            info.type.tensor_type.elem_type = found.tensor_type.elem_type
            return
        before = TypeProto()
        before.CopyFrom(info.type)
        info.type.CopyFrom(found)
        if before.denotation:
            info.type.denotation = before.denotation
        for old, new in zip(
            before.tensor_type.shape.dim, info.type.tensor_type.shape.dim, strict=False
        ):
            if old.denotation:
                new.denotation = old.denotation

    def _type(self, answer: ShapeOrData) -> TypeProto | None:
        if answer not in self._types:
            self._types[answer] = type_of(answer, self._label)
        return self._types[answer]

    def _label(self, size: Dim) -> str:
        text = self._printer.show(size)
        return self._labels.get(text, text)


def _hidden_values(analysis: ShapeConstraintIRAnalysis) -> set[Value]:
    """The values in dead regions, and those that would show onnxruntime a fault in the model."""
    from symshape.formats.onnx.dead_regions import ancestors, clashing_operands, dead_regions

    dead = dead_regions(analysis)
    sources = clashing_operands(analysis) + [value for op in dead.unchecked for value in op.reads()]
    inside: set[Value] = set()
    for block in dead.blocks:
        for each in block.with_inner_blocks():
            inside.update(each.arguments, *[op.results for op in each.ops])
        if block.parent and block.parent.name == "onnx.Loop":
            # With no trip, the shape of a stack is whatever onnxruntime knows of its layers.
            sources += block.results[len(block.arguments) - 1 :]
    return ancestors(sources) | inside


def _in_function(block: Block) -> bool:
    """A function's body serves calls at several shapes, so no one shape describes it."""
    while block.parent is not None:
        if not isinstance(block.source, GraphProto):
            return True
        block = block.parent.block
    return False
