import numpy as np
import pytest

from infer_rules.quantization.formats import BLOCKS, packed_bytes
from symshape.testing import axes, shapes
from tests.rules.fused.cases import codes, inferred, one_of, sizes, tensor
from tests.rules.harness import agrees, checks, ones

# Attributes, the codes of a group, and its bits.
CODES = (dict(bits=3), 1, 3), (dict(bits=8), 1, 8), (dict(radix=3, group_size=5), 5, 8)


@checks("onnx.Pack")
def test_pack(draw, op):
    x = codes(*draw(shapes(rank=(1, 3), sizes=(0, 12))))
    word = one_of(draw, "uint8", "uint32")
    return dict(x=x, axis=draw(axes(x.ndim)), output_type=word, **one_of(draw, *CODES)[0])


@checks("onnx.Unpack")
def test_unpack(draw, op):
    (attributes, group, bits), word = one_of(draw, *CODES), one_of(draw, 8, 32)
    rows, count = sizes(draw, 2, most=12)
    words = -(-(-(-count // group) * bits) // word)
    return dict(x=ones(rows, words, dtype=f"uint{word}"), count=count, **attributes)


@checks("onnx.DequantizePacked")
def test_dequantize_packed(draw, op):
    rows, blocks = sizes(draw, 2)
    return dict(
        x=codes(18 * rows * blocks),
        shape=[rows, 32 * blocks],
        format="gguf:q4_0",
        output_dtype=one_of(draw, None, "float16"),
    )


def test_five_ternary_codes_fill_a_byte():
    found = inferred("onnx.Pack", x=tensor("n", "uint8"), radix=3, group_size=5)
    assert found == [tensor("(n + 4)//5", "uint8")]


@pytest.mark.parametrize("name", [key for key in BLOCKS if isinstance(key, str)])
def test_the_size_of_each_format(name):
    x = np.zeros(packed_bytes(256, name), "uint8")
    assert agrees("onnx.DequantizePacked", x=x, shape=[256], format=name)
