"""Following the contents of a small tensor through a scatter."""

from collections.abc import Sequence

from infer_rules import Item, Tensor
from infer_rules.core.contents import is_small, stretched
from infer_rules.indexing.positions import offset_of


def overwritten(
    x: Tensor, places: Sequence[Sequence[Item]] | None, updates: Tensor, *, plainly: bool
) -> Tensor:
    """x with the updates, in their flat order, at these places.

    An element is unknown where an update is combined with it, or where two updates race.
    """
    if places is None or not is_small(x.shape) or not is_small(updates.shape):
        return x.like()
    items = stretched(updates, updates.shape)
    if len(items) != len(places) or updates.dtype is not x.dtype:
        return x.like()
    written: dict[int, Item] = {}
    for place, item in zip(places, items, strict=True):
        if (offset := offset_of(x.shape, place)) is None:
            return x.like()
        written[offset] = item if plainly and written.get(offset, item) == item else None
    data = [written.get(offset, old) for offset, old in enumerate(stretched(x, x.shape))]
    return Tensor(x.shape, x.dtype, data)
