"""Which inputs a model accepts, and what it does with one of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from symshape.inputs.options import Shapes, analyse
from symshape.support.memory import collector_paused


def contract(
    model: Any,
    *,
    profile: str | None = None,
    shapes: Shapes | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
) -> dict[str, Any]:
    """The conditions on the inputs under which the model runs, as JSON data.

    `profile` gives ranges to propose a profile in, as in `"batch=1..8 h=200..600"`, or trtexec's
    options to check. The other choices are those of `infer`.
    """
    from symshape.contracts.terms import terms_of
    from symshape.contracts.writing import Writer

    with collector_paused():
        analysis = analyse(
            model, shapes=shapes, assume=assume, freeze_defaults=freeze_defaults, untie=untie
        )
        terms = terms_of(analysis)
        writer = Writer(analysis.symbol_names())
        if profile is None:
            return writer.contract(terms)
        from symshape.profiles.checking import profile_entry

        entry, warnings = profile_entry(terms, profile, writer)
        found = writer.contract(terms)
        return found | {"warnings": [*found["warnings"], *warnings], "profile": entry}


def evaluate_model(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
) -> dict[str, Any]:
    """Every shape and the peak memory at these inputs, as JSON data. The model is not run.

    `shapes` gives whole inputs, and `sizes` symbols by name. If they break the contract, the data
    has only `violations`. The other choices are those of `infer`.
    """
    from symshape.evaluation.sizes import evaluation

    with collector_paused():
        return evaluation(model, shapes or {}, sizes or {}, assume, freeze_defaults, untie)
