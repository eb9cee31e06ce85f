import pytest

from infer_rules.quantization.formats import BLOCKS, packed_bytes
from symshape.testing import tensors
from tests.rules.fused.cases import codes, one_of, sizes
from tests.rules.harness import agrees, checks, ones

PACKED_TYPES = [key for key in BLOCKS if isinstance(key, int)]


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
    return dict(**arguments, indices=indices, scales=ones(rows, blocks), block_size=16)


# The CPU kernel lacks many formats, and other devices may have them.
@checks("com.microsoft.GatherPacked", excused=lambda given: given["packed_type"] not in BLOCKS)
def test_gather_packed(draw, op):
    rows, blocks = sizes(draw, 2)
    indices = draw(tensors(rank=(0, 2), dtype="int64"))
    weights, size = BLOCKS[number := one_of(draw, *PACKED_TYPES)]
    packing = dict(K=weights * blocks, packed_type=number, output_dtype="float32")
    return dict(data=codes(rows, size * blocks), indices=indices, **packing)


def test_an_empty_packed_table_serves_no_indices():
    empty = dict(data=ones(0, 36, dtype="uint8"), indices=ones(0, dtype="int64"))
    assert agrees(
        "com.microsoft.GatherPacked", **empty, K=64, packed_type=2, output_dtype="float32"
    )


@pytest.mark.parametrize("number", PACKED_TYPES)
def test_the_size_of_each_packed_type(number):
    operands = dict(data=codes(1, packed_bytes(256, number)), indices=ones(1, dtype="int64"))
    packing = dict(K=256, packed_type=number, output_dtype="float32")
    assert agrees("com.microsoft.GatherPacked", **operands, **packing)
