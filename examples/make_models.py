"""Make the two example models: python examples/make_models.py [FOLDER]. Paddle's needs Paddle."""

import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

UNET = """
<ir_version: 9, opset_import: ["": 18]>
unet (float[batch, 3, h, w] image) => (float[?, ?, ?, ?] mask, float[?, ?, ?] tokens) {
    [stem] full = Conv<pads = [1, 1, 1, 1]>(image, stem_weight)
    [down1] half = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(full, down_weight)
    [down2] quarter = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(half, down_weight)
    [down3] eighth = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(quarter, down_weight)
    [down4] coarse = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(eighth, down_weight)
    [up] wide = ConvTranspose<strides = [16, 16]>(coarse, up_weight)
    [skip] joined = Concat<axis = 1>(full, wide)
    [head] mask = Conv(joined, head_weight)
    [flatten] cells = Reshape(coarse, cells_shape)
    [to_tokens] tokens = Transpose<perm = [0, 2, 1]>(cells)
}
"""
WEIGHTS = {
    "stem_weight": (4, 3, 3, 3),
    "down_weight": (4, 4, 3, 3),
    "up_weight": (4, 1, 16, 16),
    "head_weight": (1, 5, 1, 1),
}


def make_unet(path: Path) -> None:
    model = onnx.parser.parse_model(UNET)
    random = np.random.default_rng(0)
    arrays = {name: random.random(shape, np.float32) - 0.5 for name, shape in WEIGHTS.items()}
    arrays["cells_shape"] = np.array([0, 4, -1])
    model.graph.initializer.extend(onnx.numpy_helper.from_array(a, n) for n, a in arrays.items())
    onnx.save(model, path)


def make_sampler(path: Path) -> None:
    import paddle

    def sample(logits, count):
        scores = paddle.nn.functional.softmax(logits[:, -1])
        return paddle.multinomial(scores, count), paddle.nanmedian(logits, axis=[1, 2])

    specs = [
        paddle.static.InputSpec([None, None, 50], "float32", "logits"),
        paddle.static.InputSpec([], "int64", "count"),
    ]
    with TemporaryDirectory() as folder:
        paddle.jit.save(paddle.jit.to_static(sample, specs, full_graph=True), f"{folder}/model")
        path.write_bytes(Path(folder, "model.json").read_bytes())


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent)
    make_unet(folder / "unet.onnx")
    if find_spec("paddle"):
        make_sampler(folder / "sampler.json")
