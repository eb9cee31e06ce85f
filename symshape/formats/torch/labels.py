"""Where a node comes from: its layer, and the line of the model's source."""

from __future__ import annotations

import re
from functools import lru_cache

from symshape.formats.torch.schema import Node

_FRAME = re.compile(r'File "([^"\n]{1,1000})", line ([0-9]{1,9})')


def label_of(node: Node) -> str:
    """Such as `encoder.conv1/conv2d (model.py:12)`."""
    origin = node.metadata
    _, *entry = origin.nn_module_stack.rpartition(";")[2].split(",", 2)
    name = f"{entry[0]}/{node.name or ''}" if entry and entry[0] else node.name or ""
    line = _source_line(origin.stack_trace) if origin.stack_trace else ""
    return f"{name} ({line})" if line else name


@lru_cache(256)
def _source_line(trace: str) -> str:
    """The innermost frame outside PyTorch, since a line of `nn.Linear` helps nobody."""
    frames = [(path.replace("\\", "/"), line) for path, line in _FRAME.findall(trace)]
    frames = [frame for frame in frames if not frame[0].startswith("<eval_with_key>")]  # generated
    own = [frame for frame in frames if not re.search(r"-packages/torch/|/torch/nn/", frame[0])]
    return next((f"{path.rpartition('/')[2]}:{line}" for path, line in reversed(own or frames)), "")
