"""Writing files so that a failure loses nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from infer_rules import ModelError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is whole."""
    target = Path(path)
    temporary = target.parent / f".{target.name}.{os.urandom(4).hex()}.tmp"
    try:
        file = temporary.open("xb")
        try:
            with file:
                yield file
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"cannot write {target}: {(error.strerror or '').lower()}") from None
