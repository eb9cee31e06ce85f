"""A quick look for installed packages that have an entry point.

Every run has to look, and `importlib.metadata` takes longer to list them than a model to infer.
"""

from __future__ import annotations

import json
import os
import sys

_MAX_READ = 2**16
_STANDARD_LIBRARY = os.path.dirname(json.__path__[0])
_WITHOUT_PACKAGES = (_STANDARD_LIBRARY, os.path.join(_STANDARD_LIBRARY, "lib-dynload"))


def may_have_entry_point(group: str) -> bool:
    """False if no package on the path names this group."""
    wanted = group.encode()
    for folder in sys.path:
        try:
            names = () if folder in _WITHOUT_PACKAGES else os.listdir(folder or ".")
        except OSError:  # A folder on the path need not exist.
            continue
        for name in [name for name in names if name[-5:] == "-info"]:
            if _may_hold(f"{folder or '.'}/{name}/entry_points.txt", wanted):
                return True
    return False


def _may_hold(path: str, wanted: bytes) -> bool:
    """A file object would make twice as many calls to the system."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:  # Most packages have no entry point.
        return False
    try:
        head = os.read(descriptor, _MAX_READ)
    finally:
        os.close(descriptor)
    return wanted in head or len(head) == _MAX_READ
