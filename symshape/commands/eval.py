"""Give the shapes, memory and compute for one input, or the largest input that fits."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.evaluation.request import evaluation
from symshape.reporting.table import plain, show

EXAMPLE = "symshape eval model.onnx --shape x=1,3,256,240"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--all", action="store_true", help="list every value in the table")
    parser.add_argument(
        "--fit",
        metavar="BYTES",
        help="give the one open size the largest valid value that fits in a budget such as 2GiB",
    )
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="draw memory and compute against the one open size, as .svg or .png",
    )


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=args.plot is not None)
    found = evaluation(program, fit=args.fit, plot=args.plot, **choices)
    warn(found.data.get("warnings", ()))
    if args.format == "json":
        print(json.dumps(found.data, indent=1))
    elif found.fails:
        print("symshape:", plain(found.sections(everything=False)), file=sys.stderr)
    else:
        show(found.sections(everything=args.all))
    return int(found.fails)
