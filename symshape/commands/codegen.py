"""Write a small file with no dependency that checks the inputs and computes the shapes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from infer_rules import ModelError
from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.commands.output import add_output_option, protect_inputs
from symshape.generation import LANGUAGES, source_of
from symshape.inputs.options import analyse
from symshape.reporting.report import Report
from symshape.support.files import STANDARD_STREAM, is_same_file, writing

EXAMPLE = "symshape codegen model.onnx --lang c -o shapes.c"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--lang", choices=LANGUAGES, help="python, unless OUT ends in .c or .h")
    parser.add_argument("--all", action="store_true", help="every value, not only the outputs")
    parser.add_argument(
        "--prefix", default="model", help="starts every name that the C file exports"
    )
    add_output_option(parser, default=STANDARD_STREAM)


def run(args: Namespace) -> int:
    to_file = args.output != STANDARD_STREAM
    program, choices = model_and_choices(args, writable=to_file)
    if to_file:
        protect_inputs(args, program)
        if program.path and is_same_file(args.output, program.path):
            raise ModelError(f"{args.output} is the model itself; write to another file")
    analysis = analyse(program, **choices)
    is_c_file = Path(args.output).suffix in (".c", ".h")
    lang = args.lang or ("c" if is_c_file else "python")
    source = source_of(analysis, lang, all_values=args.all, prefix=args.prefix)
    warn(Report(analysis, values=()).to_dict()["warnings"])
    if to_file:
        with writing(args.output) as file:
            file.write(source.encode())
    else:
        print(source, end="")
    return 0
