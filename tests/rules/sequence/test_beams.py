import pytest

from infer_rules import DType, ShapeError, TensorArray
from infer_rules.core.call import Call
from tests.rules.fused.cases import tensor
from tests.rules.harness import checks, documented
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import kernel


def prefixes(given):
    """Each prefix is one row. The contents say whether they continue one source or two."""
    rows = len(given["scores"])
    sources = [1, rows - 1] if given["scores"].any() else [rows]
    return {"scores": [sources, [1] * rows]}


@checks(
    "paddle.beam_search",
    oracle=kernel("paddle.beam_search", lengths=prefixes),
    excused=lambda a: (
        a["level"] != 0
        or len({len(x) for x in a.values() if hasattr(x, "shape")}) > 1
        or not all(getattr(x, "size", 1) for x in a.values())
    ),  # what is refused depends on the offsets
)
def test_beam_search(draw, op):
    new = Operands(draw, least=2, misses=False)
    earlier = dict(pre_ids=new("n", 1, dtype="int64", elements=(0, 3)), pre_scores=new("n", 1))
    return dict(
        earlier,
        ids=new("n", "k", dtype="int64"),
        scores=new("n", "k"),
        level=0,
        beam_size=2,
        end_id=99,
    )


@documented("paddle.beam_search_decode")
def test_beam_search_decode():
    def decoded(steps):
        ids = TensorArray(DType.INT64, [tensor("n, 1", "int64")] * steps)
        scores = TensorArray(DType.FLOAT32, [tensor("n, 1")] * steps)
        return Call("paddle.beam_search_decode", {}, 2).apply([ids, scores])

    outcome = decoded(3)
    tokens = str(outcome.fresh[0].symbol)
    assert list(map(repr, outcome.results)) == [f"int64[{tokens}]", f"float32[{tokens}]"]
    with pytest.raises(ShapeError, match="there is a step"):
        decoded(0)
