import pytest
from hypothesis import strategies as st

from tests.rules.aten_layers import (
    flags,
    perhaps,
    sizes_of,
)
from tests.rules.harness import agrees, checks, needs_torch, ones
from tests.rules.layout.drawing import rarely


@checks("aten.scaled_dot_product_attention")
def test_attention(draw, op):
    batch, (rows, keys, size, width) = draw(sizes_of((0, 3), 3)), draw(sizes_of(4, 3))
    is_grouped = bool(batch) and draw(flags)
    own = (*batch[:-1], 2 * batch[-1]) if is_grouped else batch
    shared = [1 if draw(rarely) else count for count in batch]
    mask = [1 if draw(rarely) else count for count in (*own, rows, keys)]
    return dict(
        query=ones(*own, rows, size),
        key=ones(*shared, keys, size),
        value=ones(*shared, keys, width if draw(flags) else size),
        attn_mask=perhaps(draw, ones(*mask[draw(st.integers(0, len(own))) :], dtype="bool")),
        enable_gqa=is_grouped,
    )


@checks("aten._scaled_dot_product_flash_attention_for_cpu")
def test_fused_kernel(draw, op):
    batch, heads, rows, keys, size = draw(sizes_of(5, 3))
    return dict(
        query=ones(batch, heads * (1 + draw(flags)), rows, size),
        key=ones(batch, heads, keys, size),
        value=ones(batch, heads, keys, size),
        attn_mask=perhaps(draw, ones(rows, keys)),
    )


@needs_torch
@pytest.mark.parametrize("axis", range(4))
def test_matching_operands_may_be_empty(axis):
    x = ones(*[0 if place == axis else 2 for place in range(4)])
    arguments = dict(query=x, key=x, value=ones(*x.shape[:-1], 3))
    assert agrees("aten.scaled_dot_product_attention", **arguments)
