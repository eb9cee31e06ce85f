"""Naming the op at which a rule failed."""

from __future__ import annotations

from infer_rules import SymshapeError
from infer_rules.core.call import Operands
from infer_rules.core.values import Unknown, UnknownKind
from symshape.ir.graph import Op
from symshape.support.text import clipped


def never_computed(cause: str = "it is never computed") -> Unknown:
    """The answer for a value behind an op that cannot run."""
    return Unknown(cause, kind=UnknownKind.NEVER_COMPUTED)


def blamed(error: SymshapeError, op: Op, operands: Operands) -> SymshapeError:
    """The error, with the op and its operands in the message."""
    shown = ", ".join([clipped(repr(operand), 80) for operand in operands[:4] if operand])
    more = ", ..." * (len(operands) > 4)
    given = f"\n  its operands: {shown}{more}" if shown else ""
    named = type(error)(f"{clipped(repr(op), 160)}: {clipped(str(error), 260)}{given}")
    vars(named).update(vars(error))
    named.ops = (op,)
    return named
