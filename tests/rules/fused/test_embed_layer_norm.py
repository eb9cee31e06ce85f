from constraints import parse_condition
from symshape.testing import EVERYTHING, RUNTIME, check_rule, tensors
from tests.rules.fused.cases import codes, filled, maybe, one_of, outcome, sizes
from tests.rules.harness import checks, ones


def embedded(draw, weights):
    batch, length = sizes(draw, 2)
    words, positions, hidden = sizes(draw, 3, least=1, most=4)
    arguments = dict(
        input_ids=draw(tensors((batch, length), "int32", elements=(0, one_of(draw, 0, 1, 3)))),
        word_embedding=weights(words, hidden),
        position_embedding=weights(positions, hidden),
        gamma=weights(hidden),
        beta=weights(hidden),
        mask=maybe(draw, filled(1, batch, length)),
    )
    if one_of(draw, False, True):
        segments = filled(one_of(draw, 1, 0, 2), batch, length)
        arguments |= dict(segment_ids=segments, segment_embedding=weights(2, hidden))
    return arguments


@checks("com.microsoft.EmbedLayerNormalization")
def test_embed_layer_norm(draw, op):
    arguments = embedded(draw, ones)
    batch, length = arguments["input_ids"].shape
    positions = filled(one_of(draw, 0, 2), one_of(draw, batch, 1), length)
    return dict(**arguments, position_ids=maybe(draw, positions))


@checks("com.microsoft.QEmbedLayerNormalization")
def test_q_embed_layer_norm(draw, op):
    arguments = embedded(draw, codes)
    for table in ["word", "position", "gamma", "beta"] + ["segment"] * ("segment_ids" in arguments):
        arguments |= {f"{table}_scale": ones(), f"{table}_zero_point": codes()}
    return dict(**arguments)


def test_the_positions_limit_the_length():
    tables = dict(word_embedding="999, 8", position_embedding="512, 8", gamma="8", beta="8")
    found = outcome("com.microsoft.EmbedLayerNormalization", input_ids="1, seq", **tables)
    assert [s.condition for s in found.statements] == [parse_condition("seq <= 512")]


def test_an_empty_batch_looks_no_position_up():
    tables = dict(word_embedding=ones(1, 1), position_embedding=ones(1, 1))
    ids = dict(input_ids=filled(0, 0, 1), position_ids=filled(2, 1, 1))
    name = "com.microsoft.EmbedLayerNormalization"
    verdict = check_rule(name, RUNTIME, EVERYTHING, gamma=ones(1), beta=ones(1), **tables, **ids)
    assert verdict.compared
