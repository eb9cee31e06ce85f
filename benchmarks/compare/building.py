"""Which models the comparison uses, and the cache that holds them."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

# Each way of saving: the framework that it needs, the file's suffix, and the models saved so.
EXPORTERS = {
    "script": ("torch", ".onnx", "bert gpt2 resnet segformer detector"),
    "dynamo": ("torch", ".onnx", "llama t5 segformer wav2vec2 detector"),
    "paddle": ("paddle", ".json", "resnet mobilenet decoder crnn unet detector"),
    "pt2": ("torch", ".pt2", "bert llama convnext detector"),
}


def build(framework: str, name: str, exporter: str, path: Path) -> None:
    os.dup2(2, 1)  # Exporters print their progress, and the standard output is for the table.
    import_module(f".{framework}_models", __package__).build(name, exporter, path)


def cached_models(cache: Path) -> list[Path]:
    paths = []
    for exporter, (framework, suffix, names) in EXPORTERS.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            for name in names.split():
                paths.append(path := cache / f"{exporter}-{name}" / f"model{suffix}")
                if not path.with_name("truth.json").exists():
                    print(f"building {path}", file=sys.stderr)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    process.submit(build, framework, name, exporter, path).result()
    return paths
