"""Pack, Unpack and DequantizePacked: small codes stored back to back."""

from math import prod

from constraints import Dim, ceildiv
from infer_rules import Context, DType, ModelError, Tensor, axis_of, onnx, replaced
from infer_rules.quantization.formats import packed_bytes

MACS = 0

_MAX_GROUP = 63  # a group's code fits an int64 even at radix 2
_CODES = "int axis = -1, int bits = none, int radix = none, int group_size = none"


def _words(count: Dim, word: DType, bits: int | None, radix: int | None, group: int | None) -> Dim:
    """How many words hold this many codes."""
    if bits is not None and 1 <= bits <= 8:
        return ceildiv(count * bits, word.bits)
    if radix is None or group is None or not (2 <= radix <= 256 and 1 <= group <= _MAX_GROUP):
        raise ModelError("it needs bits from 1 to 8, or a radix from 2 to 256 and a group_size")
    return ceildiv(ceildiv(count, group) * (radix**group - 1).bit_length(), word.bits)


@onnx("Pack", f"(Tensor x, {_CODES}, DataType output_type = uint8)", since=29)
def onnx_pack(
    ctx: Context,
    x: Tensor,
    axis: int,
    bits: int | None,
    radix: int | None,
    group_size: int | None,
    output_type: DType | None,
) -> Tensor:
    axis, word = axis_of(axis, x.rank), output_type or DType.UINT8
    words = _words(x.shape[axis], word, bits, radix, group_size)
    return Tensor(replaced(x.shape, axis, words), word)


@onnx("Unpack", f"(Tensor x, Scalar(int) count, {_CODES})", since=29)
def onnx_unpack(
    ctx: Context,
    x: Tensor,
    count: Dim,
    axis: int,
    bits: int | None,
    radix: int | None,
    group_size: int | None,
) -> Tensor:
    axis = axis_of(axis, x.rank)
    ctx.require(count >= 0, "the count is not negative")
    words = _words(count, x.dtype, bits, radix, group_size)
    ctx.require_equal(x.shape[axis], words, "the words hold just that many codes")
    return Tensor(replaced(x.shape, axis, count), DType.UINT8)


@onnx(
    "DequantizePacked",
    "(Tensor x, int[] shape, str format, DataType output_dtype = float32)",
    since=29,
)
def onnx_dequantize_packed(
    ctx: Context, x: Tensor, shape: tuple[int, ...], format: str, output_dtype: DType | None
) -> Tensor:
    if not shape:
        raise ModelError("attribute shape must hold a size")
    (size,) = x.ranked(1)
    if (row := packed_bytes(shape[-1], format)) is not None:
        ctx.require_equal(size, prod(shape[:-1]) * row, "the bytes hold just that many weights")
    return Tensor(shape, output_dtype or DType.FLOAT32)
