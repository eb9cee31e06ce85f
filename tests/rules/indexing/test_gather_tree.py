from symshape.testing import tensors
from tests.rules.harness import checks
from tests.rules.indexing.drawing import nearly, positions, small_shapes


@checks("paddle.gather_tree")
def test_gather_tree(draw, op):
    ids = draw(tensors(small_shapes(3), "int64"))
    parents = draw(positions(nearly(ids.shape), ids.shape[2], negative=False, strays=False))
    return dict(ids=ids, parents=parents)
