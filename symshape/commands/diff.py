"""Prove that two models take and give the same shapes, or show an input on which they differ."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from infer_rules import ModelError
from symshape.commands.options import add_choices, choices_for, read_models, warn
from symshape.comparison.diff import diff
from symshape.comparison.table import diff_sections
from symshape.reporting.table import show
from symshape.support.files import STANDARD_STREAM

EXAMPLE = "symshape diff model.onnx optimised.onnx --assume 'batch >= 1'"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a model, or - for stdin")
    parser.add_argument("new", metavar="NEW", help="the model to compare with it, in any format")
    add_choices(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")


def run(args: Namespace) -> int:
    if args.old == args.new == STANDARD_STREAM:
        raise ModelError("only one of the models can come from standard input")
    programs = read_models(args, [args.old, args.new], writable=True)
    found = diff(*programs, **choices_for(args, programs))
    warn(found["warnings"])
    if args.format == "json":
        print(json.dumps(found, indent=1))
    else:
        show(diff_sections(found))
    return 0 if found["same"] else 1
