"""The reason for an answer: the ops that made a size, and the facts that simplified it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from infer_rules import ModelError
from symshape.inputs.options import Shapes, analyse
from symshape.reporting.table import plain
from symshape.support.memory import collector_paused


class Explanation:
    """What `symshape explain` prints. `str()` gives its tree."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        return self._data

    def to_json(self) -> str:
        return json.dumps(self._data, indent=1)

    def to_dot(self) -> str:
        """A graph in the language of Graphviz."""
        from symshape.explanation.drawing import dot

        return dot(self._data)

    def to_mermaid(self) -> str:
        from symshape.explanation.drawing import mermaid

        return mermaid(self._data)

    def __str__(self) -> str:
        from symshape.explanation.tree import sections

        return plain(sections(self._data))

    def _repr_html_(self) -> str:
        from symshape.explanation.tree import sections
        from symshape.reporting.notebook import html

        return html(sections(self._data))


@collector_paused
def explain(
    model: Any,
    value: str | None = None,
    *,
    equal: Sequence[Any] | None = None,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> Explanation:
    """Say how the sizes of a value came about, or those of the outputs.

    `equal` asks why two sizes are equal; each is a formula, or `"VALUE[AXIS]"`. If the model's
    shapes contradict each other, that is explained instead. The other keywords are `infer`'s.
    """
    from symshape.explanation.gathering import gathered

    if equal is not None and (isinstance(equal, str) or len(equal) != 2):
        raise ModelError("equal takes two sizes")
    analysis = analyse(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    )
    return Explanation(gathered(analysis, value, equal))
