"""Convolutions, pools and resizes. Each sees the tensor as an image of one channel."""

from __future__ import annotations

import numpy as np

from symshape.testing.programs.recipes import Value
from symshape.testing.programs.scope import TENSOR, Scope, kind


def _image(s: Scope, x: Value) -> Value:
    if x.rank == 1:
        x = s.unsqueezed(x, 0)
    return s.unsqueezed(s.unsqueezed(x, 0) if x.rank == 2 else s.with_rank(x, 3), 1)


def _pair(s: Scope, plain: int, *others: int) -> list[int]:
    """A number for the height and one for the width. The height is often 1, so it is spared."""
    return [s.pick(plain, *others) if s.chance(0.3) else plain, s.pick(plain, *others)]


@kind(TENSOR, 1.5)
def convolved(s: Scope, x: Value) -> Value:
    strides, pads, dilations = _pair(s, 1, 2, 3), _pair(s, 0, 1), _pair(s, 1, 1, 2)
    is_transposed, is_same = s.chance(0.3), s.chance(0.2)
    weight = np.ones([*([1, 2] if is_transposed else [2, 1]), *_pair(s, 1, 2, 3)], "float32")
    operands = _image(s, x), weight
    if s.onnx:
        op = "ConvTranspose" if is_transposed else "Conv"
        if is_same:
            return s.op(op, *operands, strides=strides, auto_pad="SAME_UPPER")
        return s.op(op, *operands, strides=strides, pads=pads * 2, dilations=dilations)
    op = "nn.functional.conv2d" + "_transpose" * is_transposed
    return s.op(op, *operands, stride=strides, padding="SAME" if is_same else pads)


@kind(TENSOR, 1.5)
def pooled(s: Scope, x: Value) -> Value:
    window, strides, ceil = _pair(s, 1, 2, 3), _pair(s, 1, 2, 3), s.chance(0.4)
    pads = [s.pick(0, size // 2) for size in window]
    op = s.pick("MaxPool nn.functional.max_pool2d", "AveragePool nn.functional.avg_pool2d")
    x = _image(s, x)
    if s.onnx:
        return s.op(op, x, kernel_shape=window, strides=strides, pads=pads * 2, ceil_mode=int(ceil))
    return s.op(op, x, window, strides, pads, ceil_mode=ceil)


@kind(TENSOR, 0.3)
def pooled_to_a_fixed_size(s: Scope, x: Value) -> Value:
    if s.onnx:
        return s.op("GlobalAveragePool", _image(s, x))
    return s.op("nn.functional.adaptive_avg_pool2d", _image(s, x), _pair(s, 1, 2))


@kind(TENSOR, 1.5)
def resized(s: Scope, x: Value) -> Value:
    x = _image(s, x)
    if s.chance(0.4):
        sizes = [s.pick(1, 2), s.length()]
        if s.onnx:
            return s.op("Resize", x, None, None, sizes, axes=[2, 3])
        return s.op("nn.functional.interpolate", x, sizes)
    scales = [s.pick(1.0, 1.0, 2.0), s.pick(2.0, 0.5, 1.5, 0.7, 1 / 3, 1.1)]
    if s.onnx:
        return s.op("Resize", x, None, np.array([1, 1, *scales], "float32"))
    return s.op("nn.functional.interpolate", x, scale_factor=scales)


@kind(TENSOR, 0.4)
def space_to_depth(s: Scope, x: Value) -> Value | None:
    if x.rank < 2:
        return None
    if s.onnx:
        return s.op("SpaceToDepth", _image(s, x), blocksize=2)
    return s.op("nn.functional.pixel_unshuffle", _image(s, x), 2)
