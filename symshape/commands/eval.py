"""Give concrete shapes and the peak memory for one input, without running the model."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.evaluation.sizes import evaluation
from symshape.reporting.sections import violation_rows
from symshape.reporting.table import plain, show

EXAMPLE = "symshape eval model.onnx --shape x=1,3,256,240"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--all", action="store_true", help="list every value in the table")


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    found, evaluated = evaluation(program, **choices)
    warn(found.get("warnings", ()))
    if args.format == "json":
        print(json.dumps(found, indent=1))
    elif evaluated is None:
        title = "symshape: the input breaks the contract"
        print(plain([(title, violation_rows(found["violations"]))]), file=sys.stderr)
    else:
        show(evaluated.sections(found, args.all))
    return 1 if found["violations"] else 0
