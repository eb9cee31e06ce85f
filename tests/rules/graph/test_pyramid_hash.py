"""The op needs sequence offsets, which an array cannot carry."""

from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from tests.rules.harness import documented


@documented("paddle.pyramid_hash")
def test_pyramid_hash():
    attributes = dict(num_emb=4, space_len=16, pyramid_layer=3, rand_len=2)
    no_list = Tensor([0, 1], DType.FLOAT32)
    operands = [Tensor([5, 1], DType.INT32), Tensor([18, 1], DType.FLOAT32), no_list, no_list]
    outcome = Call("paddle.pyramid_hash", attributes, 3).apply(operands)
    out, dropped, _ = outcome.results
    assert out.shape == (outcome.fresh[0].symbol, 4)
    assert dropped == Tensor([15, 1], DType.INT32)
