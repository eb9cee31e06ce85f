from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands
from tests.rules.sequence.ragged import ragged


@checks("paddle.viterbi_decode")
def test_viterbi_decode(draw, op):
    new, tags = Operands(draw, least=1), draw(st.sampled_from([3, 2, 4, 5, 1]))
    return dict(
        potentials=new("b", "t", tags),
        transition_params=new(tags, tags),
        lengths=new("b", dtype="int64", elements=(1, new["t"] + draw(st.integers(0, 1)))),
        include_bos_eos_tag=draw(st.booleans()),
    )


@checks(
    "paddle.crf_decoding",
    oracle=ragged("paddle.crf_decoding", "emission", "label", unless="length"),
)
def test_crf_decoding(draw, op):
    new, places = Operands(draw, least=1), draw(st.sampled_from(["t", "bt"]))
    return dict(
        emission=new(*places, "n"),
        transition=new(new["n"] + 2, "n"),
        label=new.maybe(*places, *draw(st.sampled_from([(), (1,)])), dtype="int64"),
        length=new("b", dtype="int64", elements=(1, 1)) if places == "bt" else None,
    )


@checks(
    "paddle.ctc_align",
    oracle=ragged("paddle.ctc_align", "input", unless="input_length"),
)
def test_ctc_align(draw, op):
    new, options = Operands(draw, least=1, misses=False), dict(dtype="int32", elements=(0, 1))
    if draw(st.booleans()):
        return dict(input=new("t", 1, **options), merge_repeated=draw(st.booleans()))
    return dict(input=new("b", "t", **options), input_length=new("b", 1, **options))
