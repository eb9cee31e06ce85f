from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import ragged

TAGS = dict(dtype="int64", elements=(0, 1))


@checks(
    "paddle.edit_distance",
    oracle=ragged("paddle.edit_distance", "hyps", "refs", unless="hypslength"),
)
def test_edit_distance(draw, op):
    new = Operands(draw, least=1)
    if draw(st.booleans()):
        return dict(hyps=new("t", 1, **TAGS), refs=new("u", 1, **TAGS))
    return dict(
        hyps=new("b", "t", **TAGS),
        refs=new("b", "u", **TAGS),
        hypslength=new("b", **TAGS),
        refslength=new("b", **TAGS),
    )


@checks("paddle.chunk_eval")
def test_chunk_eval(draw, op):
    new, names = Operands(draw, least=1), draw(st.sampled_from(["bt", ("b", "t", 1)]))
    return dict(
        inference=new(*names, **TAGS),
        label=new(*names, **TAGS),
        seq_length=new("b", **TAGS),
        num_chunk_types=2,
    )
