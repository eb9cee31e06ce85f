"""A stand-in for onnxruntime's `symbolic_shape_infer`, as a class and as a command."""

from __future__ import annotations

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import chdir
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx

from infer_rules import ModelError
from symshape.cli import as_process, guarded
from symshape.formats.loading import load
from symshape.formats.onnx.reader import OLDEST_OPSET
from symshape.formats.saving import protect_weights, save, write_together
from symshape.inputs.options import analyse
from symshape.ir.program import Program
from symshape.reporting.report import Report
from symshape.support.files import STANDARD_STREAM, is_same_file, is_stream, read_standard_input
from symshape.support.text import printable
from symshape.writing.annotation import annotate_source

__all__ = ["SymbolicShapeInference"]

_log = logging.getLogger("symshape")


class SymbolicShapeInference:
    def __init__(
        self,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
        prefix: str = "",
    ) -> None:
        """The script's arguments. As there, `infer_shapes` is static and does not read them."""

    @staticmethod
    def infer_shapes(
        in_mp: onnx.ModelProto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> onnx.ModelProto | None:
        """An annotated copy of the model, or None if its opset is below 7.

        `int_max`, `auto_merge` and `guess_output_rank` ask for guesses, so they change nothing.
        A value that stays unknown is logged, and is no error.
        """
        return _annotated(load(deepcopy(in_mp)), verbose)


def _annotated(program: Program, verbose: int) -> onnx.ModelProto | None:
    if program.versions.get("onnx", 0) < OLDEST_OPSET:
        _log.warning("only ONNX models of opset %d and later are annotated", OLDEST_OPSET)
        return None
    analysis = analyse(program)
    report = Report(analysis)
    for warning in report.to_dict()["warnings"]:
        _log.warning("%s", printable(warning))
    if verbose:
        print(report, file=sys.stderr)
    annotated: onnx.ModelProto = annotate_source(analysis)
    return annotated


def _save_with_external_data(model: onnx.ModelProto, origin: Path | None, args: Namespace) -> None:
    output, original = Path(args.output), Program("onnx", deepcopy(model), origin)
    location = Path(args.external_data_location).name or f"{output.name}.data"
    if is_stream(args.output) or location == output.name:
        raise ModelError("--save_as_external_data needs a file for the model, and one for its data")
    try:
        onnx.load_external_data_for_model(model, str(origin.parent if origin else "."))
        with TemporaryDirectory(dir=output.parent) as folder:
            written = Path(folder, output.name).absolute()
            with chdir(folder):  # onnx refuses a location that exists in the current folder
                onnx.save_model(
                    model,
                    written,
                    save_as_external_data=True,
                    all_tensors_to_one_file=args.all_tensors_to_one_file,
                    location=location,
                    size_threshold=args.external_data_size_threshold,
                )
            copies = {output.with_name(f.name): f for f in written.parent.iterdir() if f != written}
            # A model that is replaced has no more need of its old weights.
            for target in () if origin and is_same_file(origin, output) else copies:
                protect_weights(original, target)
                if origin and is_same_file(origin, target):
                    raise ModelError(f"{target} is the model itself; write to another file")
            write_together(output, written.read_bytes(), copies)
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise ModelError(f"cannot write {output}: {error}") from None


def _run(args: Namespace) -> int:
    program = load(read_standard_input() if args.input == STANDARD_STREAM else args.input)
    if args.output:
        protect_weights(program, args.output)
    model = _annotated(program, args.verbose)
    if model is not None and args.output and args.save_as_external_data:
        _save_with_external_data(model, program.path, args)
    elif model is not None and args.output:
        for warning in save(program, args.output):
            _log.warning("%s", printable(warning))
    return 0 if model is not None else 2


def main(words: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(
        prog="python -m symshape.compat",
        description="Annotate an ONNX model, with the flags of onnxruntime's script.",
        epilog="example: python -m symshape.compat --input model.onnx --output annotated.onnx",
    )
    parser.add_argument("--input", required=True)
    parser.add_argument("--output")
    unused = "accepted, and changes nothing: symshape never guesses"
    parser.add_argument("--auto_merge", action="store_true", help=unused)
    parser.add_argument("--int_max", type=int, default=2**31 - 1, help=unused)
    parser.add_argument("--guess_output_rank", action="store_true", help=unused)
    parser.add_argument("--verbose", type=int, default=0, help="above 0, print the table")
    parser.add_argument("--save_as_external_data", action="store_true")
    parser.add_argument("--all_tensors_to_one_file", action="store_true")
    parser.add_argument("--external_data_location", default="./", help="the one file's name")
    parser.add_argument("--external_data_size_threshold", type=int, default=1024, metavar="BYTES")
    args = parser.parse_args(words)
    return guarded(lambda: _run(args))


if __name__ == "__main__":
    sys.exit(as_process(main))
