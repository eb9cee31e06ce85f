from math import prod

from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.window.drawing import (
    COUNTS,
    images,
    ints,
    nearly,
    sizes,
)


@checks("onnx.DeformConv", "paddle.deformable_conv")
def test_deformable_conv(draw, op):
    batch, groups, offset_groups = draw(COUNTS), *draw(ints(2, 1, 2))
    spatial, kernel, pads = draw(sizes(2)), draw(ints(2, 1, 3)), draw(ints(2, 0, 1))
    strides, dilations = draw(ints(2, 1, 3)), draw(ints(2, 1, 2))
    axes = zip(spatial, kernel, strides, pads, dilations, strict=True)
    places = [len(range(0, n + 2 * p - (k - 1) * d, s)) or 1 for n, k, s, p, d in axes]
    taps, depth = prod(kernel) * offset_groups, draw(st.sampled_from([2, 2, 2, 1, 0]))
    weights = images(nearly(draw, 2), depth, kernel)
    arguments = dict(
        x=images(batch, depth * groups, spatial),
        offset=images(batch, 2 * taps, [places[0], nearly(draw, places[1])]),
        mask=images(batch, nearly(draw, taps), places) if draw(st.booleans()) else None,
        strides=strides,
        dilations=dilations,
    )
    if op.name.startswith("onnx"):
        return dict(arguments, w=weights, pads=pads * 2, group=groups, offset_group=offset_groups)
    return dict(
        arguments,
        filter=weights,
        paddings=pads,
        groups=groups,
        deformable_groups=offset_groups,
        im2col_step=draw(st.sampled_from([1, 2, 64])),
    )
