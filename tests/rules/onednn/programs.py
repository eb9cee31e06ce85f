"""Whole programs under oneDNN, with the shapes of real runs. This runs in the child."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional as F

from symshape.formats.paddle.runtime.ops import fetched, static_program
from tests.rules.onednn.runner import file_text, loaded, placed_ops, prepare

FORWARD = {
    "abs": paddle.abs,
    "add": lambda x: x + x[0],
    "clip": lambda x: x.clip(0.0, 1.0),
    "concat": lambda x: paddle.concat([x, x[:, :1]], 1),
    "conv2d": lambda x: F.conv2d(x, x[:, :, :2, :2]),
    "conv3d": lambda x: F.conv3d(x.unsqueeze(2), x[:, :, :2, :2].unsqueeze(2)),
    "depthwise_conv2d": lambda x: F.conv2d(x, x[0].unsqueeze(1), groups=3),
    "divide": lambda x: x / x[0],
    "elu": F.elu,
    "exp": paddle.exp,
    "expand": lambda x: x[:, :1].expand([-1, 4, -1, -1]),
    "flatten": lambda x: x.flatten(1),
    "gelu": F.gelu,
    "hardswish": F.hardswish,
    "leaky_relu": F.leaky_relu,
    "matmul": lambda x: paddle.matmul(x, x[0], transpose_y=True),
    "mean": lambda x: x.mean(1),
    "mish": F.mish,
    "multiply": lambda x: x * x[0],
    "pool2d": lambda x: F.avg_pool2d(x, 2),
    "prelu": lambda x: F.prelu(x, x[0, :, 0, 0]),
    "relu": F.relu,
    "relu6": F.relu6,
    "reshape": lambda x: x.reshape([-1, 3]),
    "sigmoid": F.sigmoid,
    "slice": lambda x: x[:, 1:],
    "softmax": F.softmax,
    "sqrt": paddle.sqrt,
    "subtract": lambda x: x - x[0],
    "sum": lambda x: x.sum(1),
    "swish": F.swish,
    "tanh": paddle.tanh,
    "transpose": lambda x: x.transpose([0, 2, 3, 1]),
}


def differentiated(name, shape):
    """The file of an op with its gradient op, and that op's results in a run, by their ids."""
    prepare()
    with static_program(paddle.pir.Program()) as program:
        x = paddle.static.data("x", [-1, 3, -1, -1])
        x.stop_gradient = False
        paddle.static.gradients(FORWARD[name](x).square(), x)
        ops = placed_ops(program)
    for entry in [entry for op in ops for entry in op["A"] if entry["N"] == "is_test"]:
        entry["AT"]["D"] = False  # the pass is meant for inference, and sets it
    place = [op["#"] for op in ops].index(f"onednn_op.{name}_grad")
    with static_program(loaded(ops[: place + 1])) as program:
        seen = fetched(program.global_block().ops[place].results(), {"x": np.ones(shape, "f")})
    names = [f"%{result['%']}" for result in ops[place]["O"]]
    return file_text(ops), dict(zip(names, seen, strict=True))


class Patches(nn.Layer):
    """Paddle's passes fuse its convolution, its attention and each of its changes of layout."""

    def __init__(self):
        super().__init__()
        self.embed = nn.Sequential(nn.Conv2D(3, 8, 4, 4), nn.BatchNorm2D(8), nn.ReLU())
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, dropout=0.0)
        self.head = nn.Linear(8, 12)

    def forward(self, x):
        y = self.encoder(self.embed(x).flatten(2).transpose([0, 2, 1]))
        return (
            self.head(y).reshape([-1, 3, 4]),
            F.tanh(F.softplus((y * y).unsqueeze(1))),
            y.transpose([1, 0, 2]).unsqueeze(0),
        )


def optimised(shapes):
    """The file that Paddle Inference writes for a model, and its outputs' shapes at each input."""
    model = Patches()
    model.eval()
    with TemporaryDirectory() as folder:
        spec = paddle.static.InputSpec([None, 3, None, None], name="x")
        paddle.jit.save(model, f"{folder}/m", [spec])
        config = paddle.inference.Config(f"{folder}/m.json", f"{folder}/m.pdiparams")
        config.enable_onednn()
        config.enable_save_optim_model(True)
        predictor = paddle.inference.create_predictor(config)
        runs = [[y.shape for y in predictor.run([paddle.ones(shape)])] for shape in shapes]
        return Path(folder, "_optimized.json").read_text(), [list(map(list, run)) for run in runs]
