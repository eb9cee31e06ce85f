"""Say how a value's sizes came about, why two sizes are equal, or why no input fits."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices
from symshape.explanation import Explanation, explain
from symshape.explanation.tree import sections
from symshape.reporting.table import show

EXAMPLE = "symshape explain model.onnx logits --format dot | dot -Tsvg -o logits.svg"

_WRITERS = {
    "json": Explanation.to_json,
    "dot": Explanation.to_dot,
    "mermaid": Explanation.to_mermaid,
}


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    # With nargs="?", argparse would refuse a VALUE that comes after an option.
    parser.add_argument("value", metavar="[VALUE]", help="by default, the outputs").required = False
    parser.add_argument(
        "--equal",
        nargs=2,
        metavar=("A", "B"),
        help="two sizes, each a formula or VALUE[AXIS]: the facts that make them equal",
    )
    parser.add_argument("--format", choices=["tree", *_WRITERS], default="tree")


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    explanation = explain(program, args.value, equal=args.equal, **choices)
    if args.format == "tree":
        show(sections(explanation.to_dict()))
    else:
        print(_WRITERS[args.format](explanation))
    return int("contradiction" in explanation.to_dict())
