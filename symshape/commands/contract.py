"""Give the conditions on the inputs under which the model runs."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.contracts.contract import Contract
from symshape.inputs.options import analyse
from symshape.profiles.contract import contract_data
from symshape.reporting.conditions import condition_rows
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.sections import contract_sections, violation_rows
from symshape.reporting.table import plain, show
from symshape.support.text import printable

EXAMPLE = "symshape contract model.onnx --profile 'batch=1..8 h=200..600 w=200..600'"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument(
        "--profile",
        action="append",
        metavar="RANGES",
        help="propose trtexec's shapes within ranges such as 'batch=1..8 h=200..256..600', "
        "or check its options '--minShapes=... --optShapes=... --maxShapes=...'",
    )


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    analysis = analyse(program, **choices)
    entries = ContractEntries(analysis.symbol_names())
    found = contract_data(analysis, entries, args.profile and " ".join(args.profile))
    warn(found["warnings"])
    profile = found.get("profile")
    violations = profile["violations"] if profile else []
    if args.format == "json":
        print(json.dumps(found, indent=1))
    elif violations:
        title = "symshape: the profile breaks the contract"
        print(plain([(title, violation_rows(violations))]), file=sys.stderr)
    elif profile:
        print(printable(profile["trtexec"]))
    else:
        rows = condition_rows(Contract.of(analysis), entries, with_refusals=True)
        show(contract_sections(found, rows))
    return 1 if violations else 0
