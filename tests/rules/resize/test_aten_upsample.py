import pytest
from hypothesis import strategies as st

from tests.rules.aten_layers import (
    flags,
    named,
    numbers,
    sizes_of,
    taking,
)
from tests.rules.harness import agrees, checks, needs_torch, ones

_OPS = named(
    """
    upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d
    _upsample_nearest_exact2d _upsample_nearest_exact3d upsample_linear1d upsample_bilinear2d
    upsample_bicubic2d _upsample_bilinear2d_aa _upsample_bicubic2d_aa _upsample_lanczos2d_aa
    upsample_trilinear3d
    """
)
_SCALES = st.sampled_from([2.0, 0.5, 1.5, 1.0, 3.0])


@checks(*_OPS, *[f"{name}.vec" for name in _OPS])
def test_upsample(draw, op):
    count = int(next(filter(str.isdigit, op.name)))
    x, scaled = ones(*draw(sizes_of(count + 2))), "vec" in op.name and draw(flags)
    return taking(
        op,
        self=x,
        input=x,
        output_size=None if scaled else draw(numbers(count, 1, 4)),
        scale_factors=[draw(_SCALES) for _ in range(count)] if scaled else None,
        align_corners=False,
    )


@needs_torch
@pytest.mark.parametrize("scale", [0.7, 1.3, 1 / 3])
def test_a_scale_is_applied_in_float64(scale):
    assert agrees("aten.upsample_nearest1d.vec", input=ones(1, 1, 90), scale_factors=[scale])


@checks(*named("grid_sampler grid_sampler_2d grid_sampler_3d"))
def test_grid_sampler(draw, op):
    count = int(op.name[-2]) if op.name.endswith("d") else 2 + draw(flags)
    x = ones(*draw(sizes_of(count + 2, 3)))
    return dict(
        input=x,
        grid=ones(len(x), *draw(sizes_of(count, 3)), count),
        interpolation_mode=1,
        padding_mode=1,
        align_corners=draw(flags),
    )


@checks("aten.affine_grid_generator")
def test_affine_grid(draw, op):
    size = list(draw(sizes_of((4, 5), 3)))
    theta = ones(size[0], len(size) - 2, len(size) - 1)
    return dict(theta=theta, size=size, align_corners=draw(flags))
