"""Small models from transformers and torch.nn, saved as ONNX by both exporters and as .pt2."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from torch import Tensor, nn

from .recording import Feeds, Model, record

TOKENS, MASK = ("int64", "batch", "seq"), ("int64", "batch", "total")
IMAGE, CACHE = ("float32", "batch", 3, "h", "w"), ("float32", "batch", 2, "past", 8)
LAYERS = {"num_hidden_layers": 2, "num_attention_heads": 4, "hidden_size": 32}
TEXT = LAYERS | {"vocab_size": 100, "max_position_embeddings": 64, "intermediate_size": 64}


def plain(net: nn.Module, *inputs: Tensor) -> Any:
    return net(*inputs)[0]


def cached(net: nn.Module, tokens: Tensor, mask: Tensor, *past: Tensor) -> Any:
    cache = transformers.DynamicCache()
    for layer in range(len(past) // 2):
        cache.update(past[2 * layer], past[2 * layer + 1], layer)
    logits = net(tokens, attention_mask=mask, past_key_values=cache).logits
    return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))


def translating(net: nn.Module, source: Tensor, target: Tensor) -> Any:
    return net(source, decoder_input_ids=target, use_cache=False)[0]


def detecting(net: nn.Module, image: Tensor) -> Any:
    """Each place whose score is above the mean gives a box. So their number depends on the data."""
    places = net(image)[0].flatten(2).transpose(1, 2).flatten(0, 1)
    kept = places[places[:, 4] > places[:, 4].mean()]
    centres, extents = kept[:, :2], kept[:, 2:4].exp()
    return torch.cat([centres - extents, centres + extents], 1), kept[:, 5:].argmax(1)


class Net(nn.Module):
    def __init__(self, kind: str, call: Callable[..., Any], config: dict[str, Any]) -> None:
        super().__init__()
        architecture = getattr(transformers, kind)
        self.net, self.call = architecture(architecture.config_class(**config)), call

    def forward(self, *args: Tensor) -> Any:
        return self.call(self.net, *args)


def model(kind: str, call: Callable[..., Any], inputs: list[Any], **config: Any) -> Model:
    return Model(partial(Net, kind, call, config), inputs)


STAGES = {"hidden_sizes": [8, 16, 24, 32], "depths": [1, 1, 1, 1]}
MODELS = {
    "bert": model("BertModel", plain, [TOKENS, TOKENS], **TEXT),
    "gpt2": model(
        "GPT2LMHeadModel",
        cached,
        [TOKENS, MASK, *[CACHE] * 4],
        **TEXT | {"num_attention_heads": 2, "hidden_size": 16},
    ),
    "llama": model(
        "LlamaForCausalLM", cached, [TOKENS, MASK, *[CACHE] * 4], **TEXT, num_key_value_heads=2
    ),
    "t5": model(
        "T5Model",
        translating,
        [TOKENS, ("int64", "batch", "target")],
        **LAYERS,
        vocab_size=100,
        num_decoder_layers=2,
        d_kv=8,
        d_ff=64,
    ),
    "resnet": model("ResNetForImageClassification", plain, [IMAGE], **STAGES, embedding_size=8),
    "convnext": model("ConvNextForImageClassification", plain, [IMAGE], **STAGES),
    "segformer": model(
        "SegformerForSemanticSegmentation",
        plain,
        [IMAGE],
        **STAGES,
        num_attention_heads=[1, 2, 3, 4],
        decoder_hidden_size=16,
    ),
    "wav2vec2": model(
        "Wav2Vec2ForCTC",
        plain,
        [("float32", "batch", "samples")],
        **LAYERS,
        intermediate_size=64,
        conv_dim=[16] * 7,
    ),
    "detector": model("ResNetModel", detecting, [IMAGE], **STAGES, embedding_size=8),
}


def forget_shapes(path: Path, model: Model) -> None:
    """Exporters store shapes that they know. Without them, each tool has to infer its own."""
    saved = onnx.load(path)
    del saved.graph.value_info[:]
    for output in saved.graph.output:
        output.type.tensor_type.ClearField("shape")
    for given in saved.graph.input:
        for dim, size in zip(
            given.type.tensor_type.shape.dim, model.shapes[given.name], strict=True
        ):
            if isinstance(size, str):
                dim.dim_param = size
    onnx.save(saved, path)


def agree(net: nn.Module, graph: nn.Module, feeds: Feeds) -> bool:
    """Outside its guards, an exported graph may run and yet not be the model."""
    inputs = [torch.from_numpy(array) for array in feeds.values()]
    try:
        torch.testing.assert_close(graph(*inputs), net(*inputs), equal_nan=True)
    except (AssertionError, RuntimeError, IndexError, ValueError):
        return False
    return True


@torch.no_grad()
def build(name: str, exporter: str, path: Path) -> None:
    torch.manual_seed(0)
    model = MODELS[name]
    net = model.make().eval()
    sample = tuple(map(torch.from_numpy, model.feeds({}).values()))
    axes = {
        name: {axis: size for axis, size in enumerate(shape) if isinstance(size, str)}
        for name, shape in model.shapes.items()
    }
    to_onnx = partial(torch.onnx.export, f=path, input_names=list(axes), verbose=False)
    dynamic = (tuple(dict.fromkeys(named, torch.export.Dim.DYNAMIC) for named in axes.values()),)
    if exporter == "pt2":
        program = torch.export.export(net, sample, dynamic_shapes=dynamic)
        torch.export.save(program, path)
        graph = program.module(check_guards=False)
        graph.validate_inputs = False
        record(path, model, partial(agree, net, graph))
        return
    if exporter == "dynamo":
        to_onnx(net, sample, dynamic_shapes=dynamic, external_data=False)
    else:
        to_onnx(net, sample, dynamic_axes=axes, dynamo=False, opset_version=17)
    forget_shapes(path, model)
    record(path, model)
