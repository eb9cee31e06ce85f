"""The `-o` option of the commands that write a file."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from infer_rules import ModelError
from symshape.formats.saving import protect_weights
from symshape.ir.program import Program
from symshape.support.files import is_same_file, is_standard_output
from symshape.support.text import printable


def add_output_option(parser: ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "-o",
        "--output",
        default=default,
        required=default is None,
        metavar="OUT",
        help="the file to write, or - for standard output",
    )


def protect_inputs(args: Namespace, program: Program) -> None:
    """Refuse an output that would overwrite the model's weights or a file of rules."""
    protect_weights(program, args.output)
    if any(is_same_file(args.output, rules) for rules in args.rules):
        raise ModelError(f"{args.output} holds the rules; write to another file")


def summarize(args: Namespace, *lines: str) -> None:
    """Say what was done, on standard error if the file itself goes to standard output."""
    stream = sys.stderr if is_standard_output(args.output) else sys.stdout
    for line in lines:
        print(printable(line), file=stream)
