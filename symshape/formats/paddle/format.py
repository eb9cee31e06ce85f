"""Paddle's PIR format. Each part imports its module when it is used, to keep start-up quick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from infer_rules import ModelError, Trait
from symshape.formats.base import Encoded, Format, Inputs, Notes
from symshape.formats.metadata import KEY
from symshape.ir.graph import Op, Region, Value
from symshape.ir.program import Program
from symshape.support.files import FileName, starts_like_json, text_head

if TYPE_CHECKING:
    from constraints import Printer
    from symshape.analysis.analysis import ShapeConstraintIRAnalysis
    from symshape.formats.size_ops import SizeOps
    from symshape.runtimes.oracle import OpOracle
    from symshape.runtimes.runtime import Runtime

_MISTAKES = {
    rb"\x00{16}": "it holds only weights (Paddle's parameters); pass the .json file beside it",
    rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff": (
        "it is an old Paddle program (.pdmodel). To convert it, load it in Paddle 3 with "
        "`layer = paddle.jit.load(prefix)`, then `paddle.jit.save(layer, new_prefix)` writes the "
        ".json file; `paddle2onnx` is another way"
    ),
}
_SIGNATURE = b'{"base_code"'


def _check_writable(program: Program) -> None:
    if "program" not in program.source:
        raise ModelError("Paddle's files cannot hold a program with keyword arguments or stacks")


class PaddleFormat(Format):
    name = "paddle"
    checks_fixed_sizes = False
    keeps_labels = False
    uncounted_ops = ("builtin.reread", "builtin.flag")  # the reader adds these
    mistakes = _MISTAKES

    def recognises(self, file: BinaryIO) -> bool:
        return file.read(len(_SIGNATURE)) == _SIGNATURE

    def resembles(self, file: BinaryIO) -> bool:
        return starts_like_json(text_head(file))

    def read(self, file: BinaryIO, path: Path | None, writable: bool) -> Program:
        from symshape.formats.paddle.reader import read_paddle

        return read_paddle(file.read(), path, writable)

    def recognises_object(self, model: object) -> bool:
        package = type(model).__module__.partition(".")[0]
        return package == "paddle" and hasattr(model, "global_block")

    def read_object(self, model: Any, copy: bool) -> Program:
        from tempfile import TemporaryDirectory

        from paddle.base import core

        from symshape.formats.paddle.live import can_be_saved, read_live

        if not can_be_saved(model):
            return read_live(model)
        with TemporaryDirectory() as folder:
            path = Path(folder, "program.json")
            core.serialize_pir_program(model, str(path))
            with path.open("rb") as file:
                return self.read(file, None, writable=True)

    def get_metadata(self, source: Any) -> object:
        return source.get(KEY)

    def set_metadata(self, source: Any, stored: Mapping[str, object] | None) -> None:
        source.pop(KEY, None)
        if stored is not None:
            source[KEY] = stored

    def annotate(self, analysis: ShapeConstraintIRAnalysis, printer: Printer) -> Notes:
        from symshape.formats.paddle.annotation import annotate_paddle

        _check_writable(analysis.program)
        annotate_paddle(analysis)
        return {}

    def prepare_rewrite(self, analysis: ShapeConstraintIRAnalysis) -> None:
        from symshape.formats.paddle.annotation import annotate_paddle
        from symshape.formats.static import is_made_static

        if is_made_static(analysis):
            _check_writable(analysis.program)
            annotate_paddle(analysis)

    def write(self, program: Program, inputs: Inputs) -> Notes:
        from symshape.formats.paddle.writer import write_paddle

        _check_writable(program)
        write_paddle(program, inputs.types)
        return {}

    def weight_files(self, program: Program, output: FileName) -> Sequence[Path]:
        from symshape.formats.paddle.saving import weight_files

        return weight_files(program)

    def encode(self, program: Program, output: FileName) -> Encoded:
        from symshape.formats.paddle.saving import encode

        return encode(program, output)

    def size_ops(self, program: Program) -> SizeOps:
        from symshape.formats.paddle.size_ops import PaddleSizeOps

        return PaddleSizeOps(program)

    def is_handed_over(self, value: Value) -> bool:
        return bool(value.yielded_by) or any(Trait.OUTPUT in user.traits for user in value.users)

    def can_inline(self, branch: Op, arm: Region) -> bool:
        if any(block.constants for block in branch.blocks()):
            return False  # the file of weights has a fixed order
        # A result without a name is the reader's, for memory that the arm writes.
        pairs = [(a, b) for a, b in zip(branch.results, arm.block.results, strict=True) if a.name]
        return len({given for _, given in pairs}) == len(pairs) and not any(
            given.block is not arm.block and self.is_handed_over(result) for result, given in pairs
        )

    def runtime(self) -> Runtime:
        from symshape.formats.paddle.runtime import PADDLE

        return PADDLE

    def oracle(self) -> OpOracle:
        from symshape.formats.paddle.runtime.oracle import ORACLE

        return ORACLE


FORMAT = PaddleFormat()
