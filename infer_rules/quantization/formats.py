"""How quantised weights are laid out in blocks."""

from infer_rules import ModelError

# The weights of a block and the bytes that hold them, with the formats that have such blocks.
# ONNX gives a format a name, and onnxruntime a number.
_FORMATS: dict[tuple[int, int], list[str | int]] = {
    (1, 4): [0],
    (1, 2): [1, 30],
    (32, 17): ["gguf:mxfp4"],
    (32, 18): ["gguf:q4_0", 2, "gguf:iq4_nl", 20],
    (32, 20): ["gguf:q4_1"],
    (32, 22): ["gguf:q5_0", 6],
    (32, 24): ["gguf:q5_1"],
    (32, 34): ["gguf:q8_0", 8],
    (32, 36): ["gguf:q8_1"],
    (64, 18): ["gguf:q2_0", 42],
    (64, 36): ["gguf:nvfp4"],
    (128, 18): ["gguf:q1_0"],
    (256, 50): ["gguf:iq1_s"],
    (256, 54): ["gguf:tq1_0"],
    (256, 56): ["gguf:iq1_m"],
    (256, 66): ["gguf:tq2_0", "gguf:iq2_xxs", 16],
    (256, 74): ["gguf:iq2_xs", 17],
    (256, 82): ["gguf:iq2_s", 22],
    (256, 84): ["gguf:q2_k"],
    (256, 98): ["gguf:iq3_xxs", 18],
    (256, 110): ["gguf:iq3_s", "gguf:q3_k"],
    (256, 136): ["gguf:iq4_xs", 23],
    (256, 144): ["gguf:q4_k"],
    (256, 176): ["gguf:q5_k", 13],
    (256, 210): ["gguf:q6_k", 14],
    (256, 292): ["gguf:q8_k"],
}
BLOCKS = {format: block for block, formats in _FORMATS.items() for format in formats}


def packed_bytes(count: int, format: str | int) -> int | None:
    """The bytes of a row of weights, or None in a format that is not known here."""
    if format not in BLOCKS:
        return None
    weights, size = BLOCKS[format]
    if count % weights:
        raise ModelError(f"a row of {count} weights does not split into blocks of {weights}")
    return count // weights * size


def block_length(block_size: int) -> int:
    """The weights that share a scale in onnxruntime's own formats."""
    if block_size < 16 or block_size.bit_count() > 1:
        raise ModelError(f"attribute block_size must be a power of 2 from 16 up, not {block_size}")
    return block_size
