"""The torch.export format. Each part imports its module when it is used, for a quick start."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from infer_rules import ModelError
from symshape.formats.base import Format
from symshape.ir.program import Program

if TYPE_CHECKING:
    from symshape.runtimes.oracle import OpOracle
    from symshape.runtimes.runtime import Runtime

_ZIP = b"PK\x03\x04"


class TorchFormat(Format):
    name = "torch"
    takes_numbers = True

    def check_writable(self, program: Program, method: str) -> None:
        raise ModelError(
            "a torch.export program can be read but not written; "
            "to annotate or simplify this model, export it to ONNX"
        )

    def recognises(self, file: BinaryIO) -> bool:
        if file.read(len(_ZIP)) != _ZIP:
            return False
        from symshape.formats.torch.archive import is_from_torch

        return is_from_torch(file)

    def read(self, file: BinaryIO, path: Path | None, writable: bool) -> Program:
        """A program that has no file keeps the archive as its source, so that it can be run."""
        from symshape.formats.torch.reader import read_torch

        program = read_torch(file)
        if writable and isinstance(file, BytesIO):
            program.source = file.getvalue()
        return program

    def recognises_object(self, model: object) -> bool:
        package = type(model).__module__.partition(".")[0]
        return package == "torch" and hasattr(model, "graph_signature")

    def read_object(self, model: Any, copy: bool) -> Program:
        import torch

        file = BytesIO()
        try:
            torch.export.save(model, file)
        except Exception as error:  # noqa: BLE001  (its serializer raises every kind of error)
            raise ModelError(f"PyTorch cannot save this program: {error!s:.200}") from None
        return self.read(file, None, writable=True)

    def runtime(self) -> Runtime:
        from symshape.formats.torch.runtime import TORCH

        return TORCH

    def oracle(self) -> OpOracle:
        from symshape.formats.torch.runtime.oracle import ORACLE

        return ORACLE


FORMAT = TorchFormat()
