"""What the tests of image ops share: tiny arguments, and running one op on symbols."""

import numpy as np
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call

RARELY = st.sampled_from([False] * 11 + [True])
COUNTS = st.sampled_from([1, 2, 3] * 4 + [0])
SIZES = st.sampled_from([5, 4, 6, 3, 7, 8, 9] * 2 + [2, 1, 0])

n, h, w = map(symbol, "nhw")


def ints(count, lo, hi):
    return st.lists(st.integers(lo, hi), min_size=count, max_size=count)


def sizes(count):
    return st.lists(SIZES, min_size=count, max_size=count)


def nearly(draw, size):
    """The size, or now and then one that does not fit."""
    return size + draw(RARELY)


def zeros(*shape, dtype="int64"):
    return np.zeros(shape, dtype)


def images(batch, channels, spatial, channels_last=False, dtype="float32"):
    shape = (batch, *spatial, channels) if channels_last else (batch, channels, *spatial)
    return np.ones(shape, dtype)


def paddle_padding(draw, count):
    return dict(
        paddings=draw(ints(count, 0, 2) | ints(2 * count, 0, 2)),
        padding_algorithm=draw(st.sampled_from(["EXPLICIT", "EXPLICIT", "SAME", "VALID"])),
    )


def paddle_format(count, channels_last):
    spatial = "DHW"[-count:]
    return f"N{spatial}C" if channels_last else f"NC{spatial}"


def onnx_padding(draw, limits):
    """`pads` up to a limit on each axis, or else `auto_pad`."""
    if draw(st.booleans()):
        return dict(auto_pad=draw(st.sampled_from(["SAME_UPPER", "SAME_LOWER", "VALID"])))
    return dict(pads=[draw(st.integers(0, limit)) for limit in [*limits, *limits]])


def is_same_padded(given):
    return given.get("auto_pad", "").startswith("SAME")


def dilates_same_padding(given):
    return is_same_padded(given) and max(given.get("dilations") or [1]) > 1


def pads_a_whole_kernel(given):
    """ONNX allows pooling with as much padding as kernel, and onnxruntime does not load it."""
    pairs = zip(given.get("pads") or (), given["kernel_shape"] * 2, strict=False)
    return any(pad >= kernel >= 1 for pad, kernel in pairs)


def floats(*shape, data=None):
    return Tensor(shape, DType.FLOAT32, data)


def applied(name, *operands, result_count=1, **attributes):
    return Call(name, attributes, result_count).apply(operands)


def shapes_of(name, *operands, **attributes):
    return [result.shape for result in applied(name, *operands, **attributes).results]


def stated(outcome, assumed=False):
    return {str(s.condition) for s in outcome.statements if s.assumed == assumed}
