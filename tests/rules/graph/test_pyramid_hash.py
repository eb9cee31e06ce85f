from tests.rules.fused.cases import filled, one_of, sizes
from tests.rules.harness import checks, ones
from tests.rules.sequence.ragged import ragged


@checks("paddle.pyramid_hash", oracle=ragged("paddle.pyramid_hash", "x"))
def test_pyramid_hash(draw, op):
    (words,), (pieces, piece) = sizes(draw, 1, least=1, most=6), sizes(draw, 2, least=1)
    return dict(
        x=filled(1, words, 1),
        w=ones(16 + piece, 1),
        white_list=ones(1, 1),
        black_list=ones(1, 1),
        num_emb=pieces * piece,
        space_len=16,
        pyramid_layer=one_of(draw, 2, 3),
        rand_len=piece,
        use_filter=False,
    )
