"""The `symshape` command."""

from __future__ import annotations

import gc
import io
import os
import re
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO

from infer_rules import ShapeError, SymshapeError
from symshape import __version__
from symshape.support import progress
from symshape.support.text import clipped, printable

COMMANDS = (
    "infer",
    "contract",
    "eval",
    "explain",
    "diff",
    "annotate",
    "simplify",
    "codegen",
    "check",
    "ops",
)
_EXIT_CODES = """exit status:
  0  success
  1  shapes contradict each other, or an input, a budget or a comparison fails
  2  the file or the command is unusable"""


def _parser(words: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(
        prog="symshape",
        description="Symbolic shapes for ONNX, Paddle and torch.export models.",
        epilog=_EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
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
        _complain(str(error))
        return 1 if isinstance(error, ShapeError) else 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        subject = error.filename or "input or output failed"
        _complain(f"{subject}: {(error.strerror or str(error)).lower()}")
        return 2
    return status


def _complain(message: str) -> None:
    lines = [clipped(printable(line), 500) for line in message.split("\n")[:7]]
    with suppress(OSError):
        print("symshape:", "\n".join(lines), file=sys.stderr)


def _joined(words: Sequence[str]) -> list[str]:
    """argparse would take trtexec's options for symshape's, unless = ties them to `--profile`."""
    joined: list[str] = []
    for word in words:
        if joined[-1:] == ["--profile"] and re.match(r"--(\w*[sS]hapes|profile)=", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    args = _parser(words).parse_args(_joined(words))
    return guarded(lambda: int(args.run(args)))


class _Output(io.FileIO):
    """A reader may leave early, as `head` does. The command still ends with its true status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _outlasting_its_reader(stream: TextIO) -> TextIO:
    if stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(
        buffer, stream.encoding, stream.errors, line_buffering=stream is sys.stderr
    )


def as_process(command: Callable[[], int]) -> int:
    """Run a command that has the process to itself."""
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_DFL:
            # Leaving by an exception removes the files that are half written.
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    sys.stdout, sys.stderr = map(_outlasting_its_reader, (sys.stdout, sys.stderr))
    # A program's objects live to the end, so collecting would only delay the answer, and the exit.
    gc.disable()
    try:
        return command()
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()
        for stream in sys.stdout, sys.stderr:
            try:
                stream.flush()
            except OSError:  # drop what cannot be written, or Python reports it again at exit
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def script() -> int:
    """The entry point of the `symshape` command."""
    progress.enabled = sys.stderr.isatty()
    return as_process(main)
