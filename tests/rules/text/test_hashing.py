import numpy as np

from tests.rules.fused.cases import filled, maybe, one_of, sizes
from tests.rules.harness import checks, ones


def hashing(draw, batch, *tokens):
    shifts, each = sizes(draw, 2, least=1)
    return dict(
        input_ids=filled(1, *tokens),
        multipliers=filled(3, shifts + 1),
        vocab_sizes=filled(7, shifts * each),
        past_ids=maybe(draw, filled(1, batch, shifts)),
        head_offsets=maybe(draw, filled(0, shifts * each)),
        eos_token_id=maybe(draw, filled(2)),
        segment_ids=maybe(draw, filled(0, *tokens)),
        max_ngram_size=shifts + 1,
        n_head_per_ngram=each,
        pad_id=0,
    )


@checks("com.microsoft.NGramHashMapping")
def test_ngram_hashes(draw, op):
    batch, length = sizes(draw, 2)
    return hashing(draw, batch, batch, length)


def has_other_offsets(arguments):
    """The offsets must rise from 0 to the number of tokens, which is a matter of contents."""
    offsets = arguments["cumulative_sequence_length"]
    return offsets.size > 1 and (
        offsets[-1] != len(arguments["input_ids"]) or 0 in np.diff(offsets)
    )


@checks("com.microsoft.VarlenNGramHashMapping", excused=has_other_offsets)
def test_packed_ngram_hashes(draw, op):
    lengths = sizes(draw, one_of(draw, 1, 2, 3), least=1)
    arguments, capacity = hashing(draw, len(lengths), sum(lengths)), one_of(draw, 0, 2)
    segments = filled(0, len(lengths), arguments["max_ngram_size"] - 1)
    return arguments | dict(
        segment_ids=filled(0, sum(lengths)),
        past_segment_ids=maybe(draw, segments),
        cumulative_sequence_length=np.cumsum([0, *lengths], dtype="int32"),
        state_update_capacity=capacity,
        capture_count=filled(1, len(lengths)) if capacity else None,
    )


@checks("com.microsoft.WordConvEmbedding")
def test_word_conv_embedding(draw, op):
    words, filters, window, depth, spare = sizes(draw, 5, least=1)
    stated = dict(embedding_size=filters, conv_window_size=window, char_embedding_size=depth)
    return {name: maybe(draw, size) for name, size in stated.items()} | dict(
        sequence=filled(1, words, window + spare - 1),
        w=ones(filters, 1, window, depth),
        b=ones(filters),
        c=ones(4, depth),
    )
