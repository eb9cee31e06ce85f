"""Touching files safely: a failed write loses nothing, and a model reads only its own folder."""

from __future__ import annotations

import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from infer_rules import ModelError

HEAD_BYTES = 1 << 16  # enough to tell a file's format, also after a long comment
STANDARD_STREAM = "-"  # as a file's name on the command line

FileName: TypeAlias = str | os.PathLike[str]


def is_same_file(a: FileName, b: FileName) -> bool:
    """Whether two names lead to one file, even if it does not exist yet."""
    with suppress(OSError, ValueError):
        return os.path.realpath(a) == os.path.realpath(b) or Path(a).samefile(b)
    return False


def is_standard_output(path: FileName) -> bool:
    """True for `-`, and for a name such as /dev/stdout."""
    with suppress(OSError):
        return path == STANDARD_STREAM or os.path.samestat(Path(path).stat(), os.fstat(1))
    return False


def is_stream(path: FileName) -> bool:
    """Whether the name stands for standard output, a pipe or a device, and not a stored file."""
    with suppress(OSError):
        return is_standard_output(path) or not stat.S_ISREG(Path(path).stat().st_mode)
    return False


def read_standard_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise ModelError("- stands for standard input, but no model is piped in")
    return sys.stdin.buffer.read()


@contextmanager
def writing(path: FileName, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open an output. A stored file changes only once its new contents are whole.

    A link is followed, and a stream is written directly. `mode` is that of a new file.
    """
    if is_standard_output(path):
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    if not os.path.basename(path):  # Path would drop a final slash, and write a file of that name
        raise ModelError(f"cannot write {os.fspath(path)!r}: it is not the name of a file")
    try:
        with Path(path).open("wb") if is_stream(path) else _replacing(path, mode) as file:
            yield file
    except OSError as error:
        raise ModelError(f"cannot write {path}: {(error.strerror or '').lower()}") from None


@contextmanager
def _replacing(path: FileName, mode: int) -> Iterator[BinaryIO]:
    target, old = Path(os.path.realpath(path)), None
    with suppress(FileNotFoundError):
        old = target.stat()
        os.close(os.open(target, os.O_WRONLY))  # a rename alone would ignore write protection
    temporary = target.with_name(f".symshape-{os.urandom(8).hex()}.tmp")
    first_mode = 0o600 if old else mode
    try:
        with open(temporary, "xb", opener=lambda p, flags: os.open(p, flags, first_mode)) as file:
            yield file
        if old:
            _inherit(temporary, old)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _inherit(path: Path, old: os.stat_result) -> None:
    """Give a file the mode of the one that it replaces, and its owners where that is allowed."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    path.chmod(stat.S_IMODE(old.st_mode))


def beside(model: Path, location: str) -> Path | None:
    """The file that a model names, if it is there and inside the model's folder.

    A model that is a link, as in a download cache, also has the folder of the link's target.
    """
    try:
        found = (model.parent / location).resolve()
        folders = model.parent.resolve(), model.resolve().parent
        inside = any(map(found.is_relative_to, folders)) and ".." not in Path(location).parts
        return found if inside and found.is_file() else None
    except (OSError, ValueError, TypeError, RuntimeError):
        return None


def text_head(file: BinaryIO) -> str:
    """The start of a file as text, in whichever Unicode encoding it has."""
    head = file.read(HEAD_BYTES)
    return head.decode(json.detect_encoding(head), "ignore")


def starts_like_json(head: str) -> bool:
    return head.lstrip().startswith(("{", "["))
