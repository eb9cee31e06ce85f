"""The ONNX format. Each part imports its module when it is used, which keeps start-up quick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from symshape.formats.base import Encoded, Format, Inputs, Notes
from symshape.formats.onnx.metadata import OWN_LABELS, store_in, stored_in
from symshape.ir.graph import Op, Value
from symshape.ir.program import Program
from symshape.support.files import FileName, starts_like_json, text_head

if TYPE_CHECKING:
    from constraints import Printer
    from symshape.analysis.analysis import ShapeConstraintIRAnalysis
    from symshape.formats.size_ops import SizeOps
    from symshape.runtimes.oracle import OpOracle
    from symshape.runtimes.runtime import Runtime


class OnnxFormat(Format):
    name = "onnx"
    uncounted_ops = ("onnx.Constant",)

    def recognises(self, file: BinaryIO) -> bool:
        head = file.read(8)  # ir_version is written first; safetensors has zeros after a length
        return head.startswith(b"\x08") and head[4:] != bytes(4)

    def resembles(self, file: BinaryIO) -> bool:
        """Protobuf has no signature, so it may be any file but another format's JSON."""
        from symshape.formats.onnx.text import text_format

        head = text_head(file)
        return not starts_like_json(head) or text_format(head) is not None

    def read(self, file: BinaryIO, path: Path | None, writable: bool) -> Program:
        from symshape.formats.onnx.reader import parse_onnx, read_onnx

        return read_onnx(parse_onnx(file), path, writable)

    def recognises_object(self, model: object) -> bool:
        package = type(model).__module__.partition(".")[0]
        return type(model).__name__ == "ModelProto" or package == "onnx_ir"

    def read_object(self, model: Any, copy: bool) -> Program:
        from symshape.formats.onnx.reader import read_onnx

        if type(model).__name__ == "ModelProto":
            return read_onnx(deepcopy(model) if copy else model)
        import onnx_ir

        return read_onnx(onnx_ir.to_proto(model))

    def get_metadata(self, source: Any) -> object:
        return stored_in(source)

    def set_metadata(self, source: Any, stored: Mapping[str, object] | None) -> None:
        store_in(source, stored)

    def annotate(self, analysis: ShapeConstraintIRAnalysis, printer: Printer) -> Notes:
        from symshape.formats.onnx.annotation import Annotator
        from symshape.formats.onnx.labels import own_labels

        self.prepare_rewrite(analysis)
        Annotator(analysis, printer).annotate()
        inputs = analysis.program.inputs.values()
        return {OWN_LABELS: own_labels({x: analysis.get_shape_or_data(x) for x in inputs})}

    def prepare_rewrite(self, analysis: ShapeConstraintIRAnalysis) -> None:
        from symshape.formats.onnx.labels import declare_numbers, replace_stale_labels
        from symshape.formats.onnx.scan_outputs import declare_scan_ranks

        replace_stale_labels(analysis)
        declare_numbers(analysis)
        declare_scan_ranks(analysis)

    def write(self, program: Program, inputs: Inputs) -> Notes:
        from symshape.formats.onnx.labels import own_labels
        from symshape.formats.onnx.writer import write_onnx

        write_onnx(program, inputs)
        fed = {value: x for value, x in inputs.types.items() if value not in inputs.frozen}
        return {OWN_LABELS: own_labels(fed)}

    def weight_files(self, program: Program, output: FileName) -> Sequence[Path]:
        from symshape.formats.onnx.saving import weight_files

        return weight_files(program, output)

    def encode(self, program: Program, output: FileName) -> Encoded:
        from symshape.formats.onnx.saving import encode

        return encode(program, output)

    def size_ops(self, program: Program) -> SizeOps:
        from symshape.formats.onnx.size_ops import OnnxSizeOps

        return OnnxSizeOps(program)

    def ops_to_keep(self, analysis: ShapeConstraintIRAnalysis) -> set[Op]:
        from symshape.formats.onnx.invalid_regions import hiding_shapes

        return hiding_shapes(analysis)

    def can_alias(self, source: Value, result: Value) -> bool:
        """An output needs a node of its own to bear its name."""
        return not result.yielded_by or (source.defining_op is not None and not source.yielded_by)

    def runtime(self) -> Runtime:
        from symshape.formats.onnx.runtime import ONNXRUNTIME

        return ONNXRUNTIME

    def oracle(self) -> OpOracle:
        from symshape.formats.onnx.runtime.oracle import ORACLE

        return ORACLE


FORMAT = OnnxFormat()
