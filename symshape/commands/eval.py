"""Give concrete shapes and the peak memory for one input, without running the model."""

from __future__ import annotations

import json
import re
import sys
from argparse import ArgumentParser, Namespace

from infer_rules import ModelError
from symshape.commands.options import add_model_options, assignment, model_and_choices, warn
from symshape.evaluation.sizes import evaluation
from symshape.reporting.sections import violation_rows
from symshape.reporting.table import plain, show

EXAMPLE = "symshape eval model.onnx --shape x=1,3,256,240"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--size",
        action="append",
        default=[],
        metavar="NAME=NUMBER",
        help="fix one size in every input that has it, as in seq=128",
    )
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--all", action="store_true", help="list every value in the table")


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    sizes: dict[str, int] = {}
    for text in args.size:
        name, number = assignment(text, program.symbols.by_name, "seq=128")
        if not re.fullmatch(r"-?[0-9]{1,18}", number):
            raise ModelError(f"--size needs a whole number for {name}, not {number!r}")
        if sizes.setdefault(name, int(number)) != int(number):
            raise ModelError(f"--size gives {name} two numbers")
    found, evaluated = evaluation(program, sizes=sizes, **choices)
    warn(found.get("warnings", ()))
    if args.format == "json":
        print(json.dumps(found, indent=1))
    elif evaluated is None:
        title = "symshape: the input breaks the contract"
        print(plain([(title, violation_rows(found["violations"]))]), file=sys.stderr)
    else:
        show(evaluated.sections(found, args.all))
    return 1 if found["violations"] else 0
