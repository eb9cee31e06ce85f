"""What the runs of a check have left uncompared."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from infer_rules import Null, Trait, Unknown
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.ir.graph import Region, Value
from symshape.runtimes.results import Observed, RuntimeTensor
from symshape.support.text import clipped

_MAX_NAMED = 5


class Coverage:
    """The values that were compared, and the arms that were taken, in all runs so far."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self._analysis = analysis
        self._branches = [
            op for op in analysis.program.ops if op.regions and Trait.BRANCH in op.traits
        ]
        self._compared: set[Value] = set()
        self._taken: list[Region] = []

    def add(
        self, compared: Iterable[Value], seen: Mapping[str, Observed], sizes: Mapping[str, int]
    ) -> None:
        self._compared.update(compared)
        for op in self._branches:
            if (flag := self._flag(op.operands[0], seen, sizes)) is None:
                self._taken += op.regions  # nothing is said of arms that may have been taken
            else:
                self._taken.append(op.arms[not flag])

    def _flag(
        self, value: Value | None, seen: Mapping[str, Observed], sizes: Mapping[str, int]
    ) -> bool | None:
        assert value is not None
        if isinstance(actual := seen.get(value.name), RuntimeTensor):
            return bool(actual.items[0]) if actual.items else None
        data = getattr(
            self._analysis.get_shape_or_data(value), "data", None
        )  # an input's, or a constant's
        number = data and sizes.get(str(data[0]), data[0])
        return bool(number) if isinstance(number, int) else None

    def gaps(self) -> list[str]:
        """A sentence for each kind of formula that no run was compared with."""
        ops = self._analysis.program.ops
        computing = [op for op in ops if Trait.OUTPUT not in op.traits]  # runs leave those out
        unseen = self._with_formula(value for op in computing for value in op.results)
        blocks = [block for op in ops if op.regions for block in op.blocks()]
        inner = self._with_formula(v for block in blocks for op in block.ops for v in op.results)
        untaken = [
            f"the {side} arm of {clipped(repr(op), 70)}"
            for op in self._branches
            for side, arm in zip(("true", "false"), op.arms, strict=True)
            if arm not in self._taken
        ]
        kinds = {
            "Not compared, as the runs do not reveal them": unseen,
            "Not compared, as they lie inside a branch, a loop or a function": inner,
            "Taken by no run": untaken,
        }
        return [f"{kind}: {_few(names)}." for kind, names in kinds.items() if names]

    def _with_formula(self, values: Iterable[Value]) -> list[str]:
        """The names of those values that have a formula, and were not compared."""
        return [
            clipped(value.name, 60)
            for value in values
            if value.name
            and value not in self._compared
            and not isinstance(self._analysis.refined(value), Unknown | Null)
        ]


def _few(names: list[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
