"""The options that commands share."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterable, Sequence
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
        "model",
        metavar="MODEL",
        help="an ONNX file, Paddle's .json program, a .pt2 archive, or - for stdin",
    )
    add_choices(parser)


def add_choices(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="INPUT=SIZES",
        help="name or fix an input's sizes, as in x=batch,3,h,w",
    )
    parser.add_argument(
        "--size",
        action="append",
        default=[],
        metavar="NAME=NUMBER",
        help="fix one size in every input that has it, as in seq=128",
    )
    parser.add_argument(
        "--rename",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="give a size another name, as in s27=batch",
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
        raise ModelError(f"{text!r} lacks a name or a value: write it as in {example}")
    fallback = text.rfind("=") if "=" in text else cuts[0]
    cut = next((i for i in cuts if text[:i].strip() in names), fallback)
    return text[:cut].strip(), text[cut + 1 :].strip()


def _assignments(
    option: str, texts: Iterable[str], names: Container[str], example: str, what: str
) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, value = assignment(text, names, example)
        if name not in names and "=" in name:
            raise ModelError(f"{option} takes one name at a time: repeat the option for each")
        if found.setdefault(name, value) != value:
            raise ModelError(f"{option} gives {what.format(name)}")
    return found


def model_and_choices(args: Namespace, *, writable: bool = True) -> tuple[Program, dict[str, Any]]:
    """The program, and the keyword arguments that `infer` and its kin take."""
    [program] = read_models(args, [args.model], writable=writable)
    return program, choices_for(args, [program])


def read_models(args: Namespace, paths: Iterable[str], *, writable: bool) -> list[Program]:
    for rules in args.rules:
        warn(load_rules(rules))
    models = [read_standard_input() if path == STANDARD_STREAM else path for path in paths]
    return [read(model, writable=writable) for model in models]


def choices_for(args: Namespace, programs: Sequence[Program]) -> dict[str, Any]:
    inputs = {name for program in programs for name in program.inputs}
    labels = {label for program in programs for label in program.symbols.labels.values()}
    shapes = _assignments("--shape", args.shape, inputs, "x=batch,3,h,w", "input {} two shapes")
    sizes = _assignments("--size", args.size, labels, "seq=128", "{} two numbers")
    known = labels.union(*[program.symbols.by_name for program in programs])
    for name in shapes:
        if name in known and name not in inputs:
            raise ModelError(f"{name} is a size, not an input: fix it with --size")
    for name, number in sizes.items():
        if name in inputs and "," in number:
            raise ModelError(f"{name} is an input, not a size: give its sizes with --shape")
        if not re.fullmatch(r"-?[0-9]{1,18}", number):
            raise ModelError(f"--size needs a whole number below 10**18 for {name}, not {number!r}")
    return {
        "shapes": shapes,
        "sizes": {name: int(number) for name, number in sizes.items()},
        "rename": _assignments("--rename", args.rename, labels, "s27=batch", "{} two names"),
        "assume": args.assume,
        "freeze_defaults": args.freeze_defaults,
        "untie": args.untie,
        "trust_declared": args.trust_declared,
    }


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
