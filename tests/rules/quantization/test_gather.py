from symshape.testing import tensors
from tests.rules.fused.cases import codes, near_miss, one_of, sizes
from tests.rules.harness import agrees, checks, ones


@checks("com.microsoft.GatherBlockQuantized")
def test_gather_block_quantized(draw, op):
    rows, blocks = sizes(draw, 2, least=1)
    arguments = one_of(
        draw,
        dict(data=codes(rows, 8 * blocks)),
        dict(data=codes(rows, 16 * blocks), bits=8),
        dict(data=codes(rows, 4 * blocks), bits=2),
        dict(data=ones(rows, 16 * blocks, dtype="int4"), gather_axis=one_of(draw, 0, -1)),
    )
    indices = draw(tensors(rank=(0, 2), dtype="int64"))
    return near_miss(draw, **arguments, indices=indices, scales=ones(rows, blocks), block_size=16)


@checks("com.microsoft.GatherPacked")
def test_gather_packed(draw, op):
    rows, blocks = sizes(draw, 2)
    indices = draw(tensors(rank=(0, 2), dtype="int64"))
    # Type 2 holds 32 weights in 18 bytes.
    packing = dict(K=32 * blocks, packed_type=2, output_dtype="float32")
    return dict(data=codes(rows, 18 * blocks), indices=indices, **packing)


def test_an_empty_packed_table_serves_no_indices():
    empty = dict(data=ones(0, 36, dtype="uint8"), indices=ones(0, dtype="int64"))
    assert agrees(
        "com.microsoft.GatherPacked", **empty, K=64, packed_type=2, output_dtype="float32"
    )
