"""PyTorch's interpolation ops, which take either new sizes or scales."""

from infer_rules import Context, DType, Item, ModelError, Shape, Tensor, Trait, aten
from infer_rules.resize.scaling import scaled_size
from infer_rules.window.sliding import per_axis

# Each op with its number of spatial axes.
_NEAREST = {
    f"{stem}{count}d": count
    for stem in ("upsample_nearest", "_upsample_nearest_exact")
    for count in (1, 2, 3)
}
_BLENDING = {
    "upsample_linear1d": 1,
    "upsample_bilinear2d": 2,
    "upsample_bicubic2d": 2,
    "_upsample_bilinear2d_aa": 2,
    "_upsample_bicubic2d_aa": 2,
    "_upsample_lanczos2d_aa": 2,
    "upsample_trilinear3d": 3,
}
_SCALES = {1: ["scales"], 2: ["scales_h", "scales_w"], 3: ["scales_d", "scales_h", "scales_w"]}


def _resized(ctx: Context, x: Tensor, count: int, sizes: Shape) -> Tensor:
    for size in x.ranked(count + 2)[1:]:
        ctx.require(size >= 1, "the image is not empty")
    for size in per_axis(sizes, count, "output_size"):
        ctx.require(size >= 1, "the resized image is not empty")
    return Tensor(x.shape[:2] + sizes, x.dtype)


def _bind(name: str, count: int, corners: str) -> None:
    traits = Trait.PURE | Trait.WINDOW
    scales = ", ".join(f"Scalar(float) {scale} = none" for scale in _SCALES[count])

    @aten(name, f"(Tensor self, IntArray output_size, {corners}{scales})", traits=traits)
    def aten_upsample(ctx: Context, self: Tensor, output_size: Shape) -> Tensor:
        return _resized(ctx, self, count, output_size)

    @aten(
        f"{name}.vec",
        f"(Tensor input, IntArray output_size = none, {corners}Scalar[] scale_factors = none)",
        traits=traits,
    )
    def aten_upsample_by_either(
        ctx: Context,
        input: Tensor,
        output_size: Shape | None,
        scale_factors: tuple[Item, ...] | None,
    ) -> Tensor:
        if output_size is not None and scale_factors is None:
            return _resized(ctx, input, count, output_size)
        if output_size is not None or scale_factors is None:
            raise ModelError("it needs either output_size or scale_factors")
        scales = per_axis(scale_factors, count, "scale_factors")
        pairs = zip(input.ranked(count + 2)[2:], scales, strict=True)
        sizes = [scaled_size(ctx, size, scale, DType.FLOAT64) for size, scale in pairs]
        return _resized(ctx, input, count, tuple(sizes))


for _name, _count in _NEAREST.items():
    _bind(_name, _count, "")
for _name, _count in _BLENDING.items():
    _bind(_name, _count, "bool align_corners, ")
