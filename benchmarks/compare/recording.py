"""A model's true shapes, and the inputs that it refuses, as its real runtime gives them."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

import symshape
from symshape.runtimes.results import Refusal, RuntimeTensor

Sizes = dict[str, int]
Feeds = dict[str, Any]

USUAL = {"batch": 2, "seq": 16, "past": 5, "target": 7, "h": 64, "w": 96, "samples": 1000}


class Model(NamedTuple):
    make: Callable[[], Any]
    inputs: list[tuple[Any, ...]]  # an element type, then sizes: numbers, or names from `USUAL`

    @property
    def shapes(self) -> dict[str, list[int | str]]:
        """The inputs have the names that torch.export gives them."""
        return {f"args_{place}": shape for place, (_, *shape) in enumerate(self.inputs)}

    def feeds(self, sizes: Sizes, seed: int = 0) -> Feeds:
        """Random inputs. A mask's `total` is `past + seq`, unless it is given."""
        sizes = USUAL | sizes
        sizes.setdefault("total", sizes["past"] + sizes["seq"])
        random, feeds = np.random.default_rng(seed), {}
        for name, (dtype, *dims) in zip(self.shapes, self.inputs, strict=True):
            shape = [sizes.get(dim, dim) for dim in dims]
            array = random.integers(1, 50, shape) if dtype == "int64" else random.normal(size=shape)
            feeds[name] = array.astype(dtype)
        return feeds


def trials(model: Model) -> Iterator[Sizes]:
    """Each size alone from 1 to five times its usual, then all at once at random."""
    used = {dim for shape in model.shapes.values() for dim in shape}
    usual = {name: size for name, size in USUAL.items() if name in used}
    yield {}
    for name, size in usual.items():
        for other in sorted({1, 3, size // 2, size + 1, 2 * size, 5 * size + 3} - {size}):
            yield {name: other}
    if "total" in used:
        yield from ({"total": USUAL[part]} for part in ("past", "seq"))
    random = Random(0)
    for _ in range(4):
        yield {name: random.randint(size // 2, 2 * size) for name, size in usual.items()}


def record(path: Path, model: Model, faithful: Callable[[Feeds], bool] = lambda _: True) -> None:
    """Write `truth.json` beside the file. A run that is not `faithful` is neither good nor bad."""
    program = symshape.load(path)
    runtime = symshape.format_of(program).runtime()  # a child process, which may crash
    run = partial(runtime.call, ".models:run", *runtime.packed(program), seconds=0, memory=0)
    # A result that nothing reads is often a kernel's scratch space, whose shape is of no use.
    read = {value.name for value in program.values() if value.users or value.yielded_by}
    runs, refused, varying = [], [], set()
    for sizes in trials(model):
        feeds = model.feeds(sizes)
        inputs = {name: array.shape for name, array in feeds.items()}
        first, second = run(feeds), run(model.feeds(sizes, seed=1))
        if isinstance(first, Refusal) and isinstance(second, Refusal):
            refused.append({"inputs": inputs, "error": first.brief})
        elif isinstance(first, dict) and isinstance(second, dict) and faithful(feeds):
            shapes = {
                n: x.shape for n, x in first.items() if n in read and type(x) is RuntimeTensor
            }
            runs.append({"inputs": inputs, "shapes": shapes})
            for name, shape in shapes.items():
                pairs = enumerate(zip(shape, second[name].shape, strict=True))
                varying |= {(name, axis) for axis, (one, other) in pairs if one != other}
    if not runs:
        raise RuntimeError(f"{path} runs at no size: {refused[0]['error']}")
    truth = {"runs": runs, "refused": refused, "data_dependent": sorted(varying)}
    path.with_name("truth.json").write_text(json.dumps(truth))
