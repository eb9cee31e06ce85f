"""Models from paddle.vision and paddle.nn, saved as PIR programs."""

from pathlib import Path
from typing import Any

import paddle
from paddle import nn
from paddle.vision import models

from .recording import Model, record

IMAGE, CACHE = ("float32", "batch", 3, "h", "w"), ("float32", "batch", 4, "past", 8)


class Decoder(nn.Layer):
    """Two transformer layers with a cache and a table of 64 positions."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(100, 32), nn.Embedding(64, 32)
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64), 2)

    def forward(self, tokens: Any, keys0: Any, values0: Any, keys1: Any, values1: Any) -> Any:
        past, seq = paddle.shape(keys0)[2], paddle.shape(tokens)[1]
        places = paddle.arange(past, past + seq)
        mask = paddle.arange(past + seq).unsqueeze(0) <= places.unsqueeze(1)
        entry = nn.MultiHeadAttention.Cache
        cache = [entry(keys0, values0), entry(keys1, values1)]
        return self.layers(self.words(tokens) + self.places(places), mask, cache)


class TextReader(nn.Layer):
    """A CRNN: convolutions over a line of text, then an LSTM along it."""

    def __init__(self) -> None:
        super().__init__()
        stages = [(nn.Conv2D(n, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2D(2)) for n in (3, 16)]
        self.convolutions = nn.Sequential(*stages[0], *stages[1])
        self.lstm, self.letters = nn.LSTM(128, 16, direction="bidirect"), nn.Linear(32, 40)

    def forward(self, image: Any) -> Any:
        columns = self.convolutions(image).flatten(1, 2).transpose([0, 2, 1])
        return self.letters(self.lstm(columns)[0])


class UNet(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.LayerList([nn.Conv2D(n, 8, 3, padding=1) for n in (3, 8, 8, 8)])
        self.grow = nn.LayerList([nn.Conv2DTranspose(8, 8, 2, stride=2) for _ in range(3)])
        self.up = nn.LayerList([nn.Conv2D(16, 8, 3, padding=1) for _ in range(3)])

    def forward(self, image: Any) -> Any:
        x, skips = self.down[0](image), []
        for down in self.down[1:]:
            skips.append(x)
            x = down(nn.functional.max_pool2d(nn.functional.relu(x), 2))
        for level, grow in enumerate(self.grow):
            x = self.up[level](paddle.concat([grow(x), skips[-1 - level]], 1))
        return x


class Detector(nn.Layer):
    """Each place whose score is above the mean gives a box. So their number depends on the data."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = models.mobilenet_v1(scale=0.25, num_classes=0, with_pool=False)
        self.head = nn.Conv2D(256, 8, 1)

    def forward(self, image: Any) -> Any:
        places = self.head(self.backbone(image)).flatten(2).transpose([0, 2, 1]).flatten(0, 1)
        kept = paddle.gather_nd(places, paddle.nonzero(places[:, 4] > places[:, 4].mean()))
        centres, extents = kept[:, :2], kept[:, 2:4].exp()
        return paddle.concat([centres - extents, centres + extents], 1), kept[:, 5:].argmax(1)


MODELS = {
    "resnet": Model(models.resnet18, [IMAGE]),
    "mobilenet": Model(models.mobilenet_v3_small, [IMAGE]),
    "decoder": Model(Decoder, [("int64", "batch", "seq"), *[CACHE] * 4]),
    "crnn": Model(TextReader, [("float32", "batch", 3, 32, "w")]),
    "unet": Model(UNet, [IMAGE]),
    "detector": Model(Detector, [IMAGE]),
}


def build(name: str, exporter: str, path: Path) -> None:
    paddle.seed(0)
    model = MODELS[name]
    net = model.make()
    net.eval()
    specs = [
        paddle.static.InputSpec([-1 if isinstance(size, str) else size for size in shape], dtype, n)
        for n, (dtype, *shape) in zip(model.shapes, model.inputs, strict=True)
    ]
    paddle.jit.save(paddle.jit.to_static(net, specs, full_graph=True), str(path.with_suffix("")))
    record(path, model)
