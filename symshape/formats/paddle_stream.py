"""Decoding a very large Paddle program one op at a time. Whole, its JSON outweighs the IR."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

MIN_STREAMED_BYTES = 4_000_000

# How Paddle starts a file, up to the first op.
_HEAD = re.compile(
    rb'\{"base_code":\{[^{}]*\},"program":\{"regions":\[\{"#":"\w+","blocks":\['
    rb'\{"#":"\w+","args":\[\],"ops":\[(?=\{)'
)
_GAP = re.compile(r"\s*(,\s*)?")


def streamed(content: bytes) -> dict[str, Any] | None:
    """The document with an iterator for its top-level ops, if it is large and Paddle wrote it."""
    head = _HEAD.match(content) if len(content) >= MIN_STREAMED_BYTES else None
    if head is None or not head[0].isascii():
        return None
    document: dict[str, Any] = json.loads(head[0] + b"]}]}]}}")
    ops = _ops(content.decode(), head.end(), document)
    document["program"]["regions"][0]["blocks"][0]["ops"] = ops
    return document


def _ops(text: str, start: int, document: dict[str, Any]) -> Iterator[Any]:
    decode, position = json.JSONDecoder().raw_decode, start
    while True:
        op, position = decode(text, position)
        yield op
        gap = _GAP.match(text, position)
        assert gap is not None
        position = gap.end()
        if not gap[1]:
            break
    document |= json.loads(text[:start] + text[position:])
