"""The options that commands share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from infer_rules import ModelError
from symshape.commands.plugins import load_rules
from symshape.formats.loading import read
from symshape.ir.program import Program
from symshape.support.files import STANDARD_STREAM, read_standard_input
from symshape.support.text import printable


def add_rules_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a Python file that registers rules for your own ops",
    )


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="an ONNX file, Paddle's .json program, or - for stdin"
    )
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="INPUT=SIZES",
        help="name or fix an input's sizes, as in x=batch,3,h,w",
    )
    parser.add_argument(
        "--untie",
        action="append",
        default=[],
        metavar="LABEL",
        help="give each axis that has this label a size of its own",
    )
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        metavar="CONDITION",
        help="declare something of the sizes, as in 'h %% 32 == 0'",
    )
    parser.add_argument(
        "--freeze-defaults",
        action="store_true",
        help="take an ONNX input that has a default as that constant",
    )
    parser.add_argument(
        "--trust-declared",
        action="store_true",
        help="let an op without a rule give the shapes that the file declares",
    )
    add_rules_option(parser)


def assignment(text: str, names: Container[str], example: str) -> tuple[str, str]:
    """Split NAME=VALUE or NAME:VALUE, where the name may hold either sign."""
    cuts = [i for i, sign in enumerate(text) if sign in "=:"][::-1]
    if not cuts:
        raise ModelError(f"{text!r} lacks a name: write it as in {example}")
    fallback = text.rfind("=") if "=" in text else cuts[0]
    cut = next((i for i in cuts if text[:i].strip() in names), fallback)
    return text[:cut].strip(), text[cut + 1 :].strip()


def model_and_choices(args: Namespace, *, writable: bool = True) -> tuple[Program, dict[str, Any]]:
    """The program, and the keyword arguments that `infer` and its kin take."""
    for path in args.rules:
        warn(load_rules(path))
    model = read_standard_input() if args.model == STANDARD_STREAM else args.model
    program = read(model, writable=writable)
    shapes: dict[str, str] = {}
    for text in args.shape:
        name, sizes = assignment(text, program.inputs, "x=batch,3,h,w")
        if shapes.setdefault(name, sizes) != sizes:
            raise ModelError(f"--shape gives input {name} two shapes")
    return program, {
        "shapes": shapes,
        "assume": args.assume,
        "freeze_defaults": args.freeze_defaults,
        "untie": args.untie,
        "trust_declared": args.trust_declared,
    }


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
