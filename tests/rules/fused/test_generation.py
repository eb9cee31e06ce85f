import pytest

from tests.rules.fused.cases import filled, inferred, number, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones

SEARCHES = "com.microsoft.GreedySearch", "com.microsoft.Sampling"
BEAMS = {"com.microsoft.BeamSearch": "b, s", "com.microsoft.WhisperBeamSearch": "b, 80, 3000"}


@checks("com.microsoft.NGramRepeatBlock")
def test_ngram_repeat_block(draw, op):
    batch, length, words = sizes(draw, 3)
    ids = filled(0, batch, length, dtype="int64")
    return dict(input_ids=ids, scores=ones(batch, words + 1), ngram_size=2)


@documented(*SEARCHES)
@pytest.mark.parametrize("name", SEARCHES)
def test_one_sequence_each(name):
    assert inferred(name, input_ids="b, s", max_length=number("n")) == [tensor("b, n", "int32")]


@documented(*BEAMS)
@pytest.mark.parametrize("name", BEAMS)
def test_beam_search(name):
    counts = dict(max_length=number("n"), num_beams=number("4"), num_return_sequences=number("r"))
    found = inferred(name, 2, input_ids=BEAMS[name], length_penalty="1", **counts)
    assert found == [tensor("b, r, n", "int32"), tensor("b, r")]


SEARCH = dict(input_ids=(2, 3), max_length=9)
BEAM = dict(SEARCH, num_beams=4, num_return_sequences=2, length_penalty=(1,))
OUT_OF_BEAM = dict(max_length=0), dict(num_return_sequences=0), dict(num_return_sequences=5)

test_refusals = refusals(
    dict.fromkeys(SEARCHES, (SEARCH, dict(max_length=0)))
    | dict.fromkeys(BEAMS, (BEAM, *OUT_OF_BEAM))
)
