"""Write a small file with no dependency that checks the inputs and computes the shapes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symshape.analysis.setup import analyse
from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.files import replacing
from symshape.generation import LANGUAGES, source_of
from symshape.report import Report

EXAMPLE = "symshape codegen model.onnx --lang c -o shapes.c"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--lang", choices=LANGUAGES, help="python, unless OUT ends in .c or .h")
    parser.add_argument("--all", action="store_true", help="every value, not only the outputs")
    parser.add_argument(
        "--prefix", default="model", help="starts every name that the C file exports"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="by default it is printed")


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    analysis = analyse(program, **choices)
    is_c_file = args.output is not None and args.output.suffix in (".c", ".h")
    lang = args.lang or ("c" if is_c_file else "python")
    source = source_of(analysis, lang, all_values=args.all, prefix=args.prefix)
    warn(Report(analysis, values=()).to_dict()["warnings"])
    if args.output is None:
        print(source, end="")
    else:
        with replacing(args.output) as file:
            file.write(source.encode())
    return 0
