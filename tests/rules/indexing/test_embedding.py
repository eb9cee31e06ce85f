from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.alone import alone
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes


def draw_ids(draw, shape, rows):
    """With a padding id, Paddle reads unchecked, so the ids must then be valid."""
    padding = draw(st.sampled_from([-1, 0])) if rows else -1
    return draw(positions(shape, rows, negative=False, strays=padding < 0)), padding


def has_nothing_to_read(arguments):
    """Paddle does not check the id -1, and from this table it copies no byte for it."""
    return arguments["weight"].shape == (0, 0)


@checks("paddle.embedding", "paddle.embedding_with_scaled_gradient", excused=has_nothing_to_read)
def test_embedding(draw, op):
    weight = draw(tensors(rank=2))
    x, padding = draw_ids(draw, small_shapes(), len(weight))
    return dict(x=x, weight=weight, padding_idx=padding)


@checks("paddle.c_embedding")
def test_c_embedding(draw, op):
    weight, x = draw(tensors(rank=2)), draw(tensors(small_shapes(), "int64"))
    return dict(weight=weight, x=x, start_index=draw(st.integers(0, 2)))


@checks("paddle.lookup_table_dequant")
def test_lookup_table_dequant(draw, op):
    w = draw(tensors(rank=2))
    ids, padding = draw_ids(draw, nearly((*draw(small_shapes()), 1)), len(w))
    return dict(w=w, ids=ids, padding_idx=padding)


# Only a parameter server builds the index of rows that the kernel needs, so NumPy stands in.
@checks("paddle.sparse_weight_embedding", oracle=lambda x, weight, **_: weight[x])
def test_sparse_weight_embedding(draw, op):
    weight = draw(tensors(rank=2))
    x = draw(positions(small_shapes(), len(weight), negative=False, strays=False))
    return dict(x=x, weight=weight)


@checks("paddle.lookup_table", oracle=alone("paddle.lookup_table"))
def test_lookup_table(draw, op):
    w = draw(tensors(rank=2))
    shape = nearly((*draw(small_shapes()), 1))
    return dict(w=w, ids=draw(positions(shape, len(w), negative=False, strays=False)))
