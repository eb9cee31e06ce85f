"""Files that another version of Paddle has written.

Most changes between versions 1 and 4 of the format widen a number or add an attribute with a
default, which the rules take as they are. A few ops changed their operands, and no version marks
when. So the number of operands tells the older form, and the reader makes today's op of it.
"""

from __future__ import annotations

from typing import NamedTuple, TypeVar

_Operand = TypeVar("_Operand")

NEWEST_VERSION = 4  # Paddle 3.3 writes it


class OlderForm(NamedTuple):
    operand_count: int
    kind: str  # of the op that has its rule today
    gap: int | None = None  # the place of an operand that it lacks
    stand_in: int | None = None  # the place of an operand of the same shape, if the rule needs one


OLDER_FORMS = {
    "1.rms_norm": OlderForm(5, "1.fused_rms_norm_quant"),
    "1.rms_norm_grad": OlderForm(7, "1.fused_rms_norm_quant_grad"),
    "1.instance_norm_grad": OlderForm(5, "1.instance_norm_grad", gap=2, stand_in=1),
    "1.nanmedian_grad": OlderForm(3, "1.nanmedian_grad", gap=1),
    "1.flashmask_attention_v2_grad": OlderForm(7, "1.flashmask_attention_v2_grad", gap=6),
}


def upgraded(kind: str, operands: list[_Operand | None]) -> tuple[str, list[_Operand | None]]:
    """Today's kind and operands, for an op of a kind that has an older form."""
    form = OLDER_FORMS[kind]
    if len(operands) != form.operand_count:
        return kind, operands
    if form.gap is None:
        return form.kind, operands
    added = None if form.stand_in is None else operands[form.stand_in]
    return form.kind, [*operands[: form.gap], added, *operands[form.gap :]]


def as_saved(kind: str, count: int, operands: tuple[_Operand, ...]) -> tuple[_Operand, ...]:
    """The operands that the file has for an op, without those that the reader has added."""
    form = OLDER_FORMS.get(kind)
    if form and form.operand_count == count and form.gap is not None:
        operands = operands[: form.gap] + operands[form.gap + 1 :]
    return operands[:count]


def version_warnings(base_code: object) -> list[str]:
    version = base_code.get("version") if isinstance(base_code, dict) else None
    if not isinstance(version, int) or version <= NEWEST_VERSION:
        return []
    return [
        f"the file has version {version} of Paddle's format, and the rules follow versions up to"
        f" {NEWEST_VERSION}, so an op that has changed since may get a wrong shape"
    ]
