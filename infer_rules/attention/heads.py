"""What the attention ops share: operands seen head by head, their caches, masks and biases."""

from typing import NamedTuple

from constraints import Dim, divisible
from infer_rules import Context, ModelError, Shape, Tensor
from infer_rules.core.fitting import require_stretches
from infer_rules.core.operands import require_any_shape, require_shape, share


class Heads(NamedTuple):
    """A query, key or value, whatever its layout. As a shape it is the layout of a cache."""

    batch: Dim
    number: Dim
    length: Dim
    size: Dim

    @property
    def merged(self) -> Shape:
        """The layout with the heads side by side."""
        return self.batch, self.length, self.number * self.size


def head_size(ctx: Context, hidden: Dim, heads: Dim) -> Dim:
    return share(ctx, hidden, heads, "the hidden size splits evenly into heads")


def split_heads(ctx: Context, x: Tensor, count: int) -> Heads:
    batch, length, hidden = x.ranked(3)
    return Heads(batch, count, length, head_size(ctx, hidden, count))


def attended(ctx: Context, query: Heads, key: Heads, value: Heads) -> Heads:
    """Each query head's mixture of the values. A group of query heads may share one key head."""
    batch = ctx.require_equal(query.batch, key.batch, "queries and keys have the same batch")
    batch = ctx.require_equal(batch, value.batch, "queries and values have the same batch")
    ctx.require_equal(query.size, key.size, "query and key heads have the same size")
    ctx.require_equal(key.length, value.length, "there is one value for each key")
    ctx.require_equal(key.number, value.number, "keys and values have as many heads")
    if query.number != key.number:
        ctx.require(key.number >= 1, "keys have a head")
        ctx.require(divisible(query.number, key.number), "query heads share key heads evenly")
    return Heads(batch, query.number, query.length, value.size)


class Work(NamedTuple):
    """What an attention op computes: a row of `keys` scores for each of `rows` query heads."""

    rows: Dim
    keys: Dim
    features: Dim  # of a query's head and of a value's together

    @property
    def macs(self) -> Dim:
        """The scores, and the scores times the values. A mask saves nothing."""
        return self.rows * self.keys * self.features

    def scratch(self, *operands: Tensor | None, tiled: bool = False) -> Dim:
        """These operands head by head, and all scores in float32 unless the kernel takes tiles."""
        copies = sum(x.nbytes for x in operands if x is not None)
        return copies if tiled else copies + 4 * self.rows * self.keys


def work_of(query: Heads, value_size: Dim, keys: Dim) -> Work:
    return Work(query.batch * query.number * query.length, keys, query.size + value_size)


def cached_length(
    ctx: Context, key: Heads, value: Heads, past_key: Tensor | None, past_value: Tensor | None
) -> Dim:
    """The length of the cache that these keys and values join."""
    if past_key is None and past_value is None:
        return 0
    if past_key is None or past_value is None:
        raise ModelError("operands past_key and past_value must come together")
    length = past_key.ranked(4)[2]
    require_shape(ctx, past_key, key._replace(length=length), "cached keys are like the new ones")
    require_shape(ctx, past_value, value._replace(length=length), "cached values fit cached keys")
    return length


def require_score_bias(ctx: Context, bias: Tensor | None, query: Heads, keys: Dim) -> None:
    """A bias on the scores, which all batch entries or all heads may share."""
    if bias is not None:
        scores = (query.batch, query.number, query.length, keys)
        _, _, rows, columns = bias.ranked(4)
        ctx.require_equal(rows, query.length, "the attention bias has a row for each query")
        ctx.require_equal(columns, keys, "the attention bias has a column for each key")
        require_stretches(ctx, bias.shape, scores, "the attention bias fits the batch and heads")


def require_padding_mask(
    ctx: Context, mask: Tensor | None, query: Heads, keys: Dim, *others: Shape
) -> None:
    """A mask as lengths, as offsets into packed tokens, by key, or by query and key."""
    if mask is None:
        return
    batch = query.batch
    forms = [(batch,), (3 * batch + 2,), (batch, keys), (batch, query.length, keys), *others]
    require_any_shape(ctx, mask, forms, "the mask fits the batch and the keys")
