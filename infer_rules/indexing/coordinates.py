"""Index tensors that were joined from one column for each axis."""

from collections.abc import Iterable

from constraints import Dim
from infer_rules import Tensor
from infer_rules.core.dtypes import DType
from infer_rules.core.values import DimMap

Extremes = tuple[Dim, Dim]


class Coordinates(Tensor):
    """An integer tensor that also knows the extremes of each place along its last axis.

    Whatever a rule derives from it is a plain tensor, so only a direct reader sees the columns.
    """

    __slots__ = ("columns",)

    def __init__(
        self,
        shape: Iterable[Dim],
        dtype: DType,
        extremes: Extremes | None,
        columns: tuple[Extremes | None, ...],
    ) -> None:
        super().__init__(shape, dtype, None, extremes)
        self.columns = columns
        self._identify(self.shape, dtype, extremes, columns)

    def like(self, dtype: DType | None = None) -> Tensor:
        return Tensor(self.shape, dtype or self.dtype)

    def mapped(self, change: DimMap) -> Tensor:
        plain = super().mapped(change)
        columns = tuple([ends and (change(ends[0]), change(ends[1])) for ends in self.columns])
        return Coordinates(plain.shape, self.dtype, plain.extremes, columns)
