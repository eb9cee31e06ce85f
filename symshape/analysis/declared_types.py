"""Checking what a file claims: the types of computed values, and the arithmetic in labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from constraints import Cond, Condition, Dim, DimExpr, all_of, eq, evaluate, substitute
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.ir.graph import Value
from symshape.ir.program import Claim
from symshape.support.text import clipped


def contradicted_labels(analysis: ShapeConstraintIRAnalysis) -> list[str]:
    """A warning for each label such as `past + 1` on an axis that the ops need to be otherwise."""
    symbols, warnings = analysis.symbols, []
    claims = {
        symbols.by_name[name]: substitute(formula, analysis.renamed)
        for name, formula in symbols.claimed.items()
        if name not in analysis.renamed
    }
    are_possible = claims and _hold_at_small_sizes(claims, analysis.store.facts)
    for size, claim in claims.items():
        name, required, stated = str(size), analysis.store.simplify(size), eq(size, claim)
        if are_possible and (required == size or analysis.store.simplify_condition(stated) is True):
            continue
        verdict = analysis.refinement().decide(stated)
        if verdict is False or (verdict is None and required != size):
            found = "rule that out" if required == size else f"need {clipped(str(required))}"
            warnings.append(
                f"the file labels {name} as {clipped(symbols.labels[name])}, but the ops {found}; "
                "the label is taken as a name only"
            )
    return warnings


def _hold_at_small_sizes(claims: Mapping[DimExpr, Dim], facts: list[Condition]) -> bool:
    """One example shows that nothing rules the claims out, far sooner than a search does."""
    conditions: list[Cond] = [*facts, *map(eq, claims, claims.values())]
    atoms = {atom for each in conditions if isinstance(each, Condition) for atom in each.symbols}
    sizes = defaultdict(int, {atom.name: int(min(max(1, atom.lo), atom.hi)) for atom in atoms})
    sizes |= {str(size): evaluate(claim, sizes) or 0 for size, claim in claims.items()}
    in_range = all(atom.lo <= sizes[atom.name] <= atom.hi for atom in atoms)
    return in_range and all(evaluate(condition, sizes) for condition in conditions)


def stale_claims(analysis: ShapeConstraintIRAnalysis) -> list[str]:
    """One warning, if the file declares a type that is not the inferred one."""
    program, refinement = analysis.program, analysis.refinement()
    agreements: dict[tuple[Claim, ShapeOrData], Cond] = {}
    is_proved = cache(lambda condition: refinement.decide(condition) is True)
    stale: list[Value] = []
    for value, claim in program.claims.items():
        if not refinement.covers(value):
            continue
        key = claim, refinement.answer(value)
        if key not in agreements:
            agreements[key] = _agreement(*key, analysis)
        # A proof is dear, so it is sought only while it can still spare the warning.
        if agreements[key] is not True and (stale or not is_proved(agreements[key])):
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


def _agreement(claim: Claim, answer: ShapeOrData, analysis: ShapeConstraintIRAnalysis) -> Cond:
    """The condition under which a declared type is the inferred one."""
    if not isinstance(answer, Tensor):
        return True
    if claim.dtype not in (None, answer.dtype):
        return False
    if claim.sizes is None or len(claim.sizes) != answer.rank:
        return claim.sizes is None
    store, symbols, equalities = analysis.store, analysis.symbols.by_name, []
    for label, size in zip(claim.sizes, answer.shape, strict=True):
        if isinstance(label, int) and label >= 0 and label != size:
            equalities.append(eq(label, size))
        elif isinstance(label, str) and label in symbols:
            named = store.simplify(analysis.renamed.get(label, symbols[label]))
            if named != size:
                equalities.append(store.simplify_condition(eq(named, size)))
    return all_of(equalities)
