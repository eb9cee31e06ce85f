"""Checking the types that a file declares for computed values."""

from __future__ import annotations

from collections.abc import Mapping

from constraints import Dim, eq
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.refinement import Refinement
from symshape.ir.program import Claim, Program
from symshape.text import clipped


def stale_claims(program: Program, refinement: Refinement, renamed: Mapping[str, Dim]) -> list[str]:
    """A warning, if some declared type is not what was inferred."""
    verdicts: dict[tuple[Claim, ShapeOrData], bool] = {}
    stale = []
    for value, claim in program.claims.items():
        if not refinement.covers(value):
            continue
        key = claim, refinement.answer(value)
        if key not in verdicts:
            verdicts[key] = _differs(*key, program, refinement, renamed)
        if verdicts[key]:
            stale.append(value)
    if not stale:
        return []
    claim = program.claims[stale[0]]
    sizes = ", ".join("?" if size is None else str(size) for size in claim.sizes or ())
    declared = f"{claim.dtype or ''}{'' if claim.sizes is None else f'[{sizes}]'}"
    inferred = refinement.answer(stale[0])
    assert isinstance(inferred, Tensor)
    others = f"; {len(stale) - 1} more declared types are stale too" * (len(stale) > 1)
    return [
        f"the file declares {clipped(stale[0].name)} as {clipped(declared)}, which is stale: "
        f"it is {clipped(repr(inferred.like()))}{others}"
    ]


def _differs(
    claim: Claim,
    answer: ShapeOrData,
    program: Program,
    refinement: Refinement,
    renamed: Mapping[str, Dim],
) -> bool:
    if not isinstance(answer, Tensor):
        return False
    if claim.dtype not in (None, answer.dtype):
        return True
    if claim.sizes is None or len(claim.sizes) != answer.rank:
        return claim.sizes is not None
    store, symbols = refinement.solved.store, program.symbols.by_name
    for label, size in zip(claim.sizes, answer.shape, strict=True):
        if isinstance(label, int) and label >= 0 and label != size:
            return True
        if isinstance(label, str) and label in symbols:
            named = store.simplify(renamed.get(label, symbols[label]))
            if named != size and store.simplify_condition(eq(named, size)) is not True:
                return True
    return False
