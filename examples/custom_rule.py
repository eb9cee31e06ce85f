"""A rule for an op of your own. `symshape infer MODEL --rules examples/custom_rule.py` uses it."""

import symshape
from symshape import Context, Tensor, divisible


@symshape.onnx("Patches", "(Tensor image, int size = 16)", domain="com.example")
def patches(ctx: Context, image: Tensor, size: int) -> Tensor:
    batch, channels, height, width = image.ranked(4)
    ctx.require(divisible(height, size) & divisible(width, size), "patches tile the image")
    return Tensor((batch, (height // size) * (width // size), channels * size * size), image.dtype)


if __name__ == "__main__":
    build = symshape.Builder()
    image = build.input("image", ["batch", 3, "h", "w"])
    build.output(build.op("com.example.Patches", image, size=8), "patches")
    print(symshape.infer(build.program))
