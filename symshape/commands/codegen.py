"""Write a small file with no dependency that checks the inputs and computes the shapes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symshape.commands.options import add_model_options, model_and_choices
from symshape.files import replacing
from symshape.generation import codegen

EXAMPLE = "symshape codegen model.onnx --lang c -o shapes.c"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--lang", choices=["python", "c"], default="python")
    parser.add_argument("--all", action="store_true", help="every value, not only the outputs")
    parser.add_argument("--prefix", default="model", help="starts every name in the C file")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="by default it is printed")


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    source = codegen(program, args.lang, all_values=args.all, prefix=args.prefix, **choices)
    if args.output is None:
        print(source, end="")
    else:
        with replacing(args.output) as file:
            file.write(source.encode())
    return 0
