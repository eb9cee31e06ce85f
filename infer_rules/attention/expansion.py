"""Versions of an op that onnxruntime has no kernel for, and expands into plain ops instead."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from constraints import UndecidedError
from infer_rules import Context, ShapeError


@contextmanager
def checked_unless(ctx: Context, expanded: bool) -> Iterator[Context]:
    """A context whose requirements become assumptions if the op is expanded.

    The plain ops broadcast and reshape many operands that the specification forbids.
    """
    if not expanded:
        yield ctx
        return
    checks = copy(ctx)
    checks.statements = []
    try:
        yield checks
    except ShapeError as error:
        raise UndecidedError(f"its operands break the specification: {error}") from None
    for statement in checks.statements:
        ctx.assume(statement.condition, statement.reason)
