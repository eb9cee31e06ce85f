"""The `symshape` command."""

from __future__ import annotations

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from importlib import import_module

from infer_rules import ShapeError, SymshapeError
from symshape import __version__, progress
from symshape.text import clipped, printable

COMMANDS = (
    "infer",
    "contract",
    "eval",
    "explain",
    "annotate",
    "simplify",
    "codegen",
    "check",
    "ops",
)
_EXIT_CODES = "exit status: 0 success, 1 shapes contradict each other, 2 unusable file or command"


def _parser(words: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(
        prog="symshape",
        description="Symbolic shapes for ONNX and Paddle models.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"symshape {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        module = import_module(f"symshape.commands.{name}")
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}\n\n{_EXIT_CODES}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def guarded(run: Callable[[], int]) -> int:
    """Run a command, and turn what a user can cause into a message and an exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = run()
        sys.stdout.flush()
    except SymshapeError as error:
        lines = [clipped(printable(line), 500) for line in str(error).split("\n")[:7]]
        print("symshape:", "\n".join(lines), file=sys.stderr)
        return 1 if isinstance(error, ShapeError) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit complains
        return 0
    return status


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    args = _parser(words).parse_args(words)
    return guarded(lambda: int(args.run(args)))


def script() -> int:
    """The command as a process of its own."""
    progress.enabled = sys.stderr.isatty()
    # A program's objects live to the end, so collecting would only delay the answer, and the exit.
    gc.disable()
    try:
        return main()
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()
