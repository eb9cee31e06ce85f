"""Inputs for a program, and what its runtime makes of them."""

import json
from importlib import import_module
from typing import NamedTuple

import numpy as np

from symshape.formats.onnx.runtime import ONNXRUNTIME
from symshape.formats.paddle.runtime import PADDLE

LABELS = ("a", "b", "c")
MOST_ITEMS, MOST_OUTPUT_ITEMS = 32, 4096  # the elements of a larger tensor are not compared


class Array(NamedTuple):
    dtype: str
    shape: tuple
    items: list | None


class Refused(NamedTuple):
    message: str
    is_void: bool = False  # it tells nothing of the inputs, as when the runtime crashes


class Case(NamedTuple):
    sizes: dict  # by label, and the contents of the scalar inputs by name
    feeds: dict
    is_usual: bool  # no size is small enough to be a corner


def observed(value, whole):
    if isinstance(value, list):
        return [observed(item, whole) for item in value]
    most = MOST_OUTPUT_ITEMS if whole else 0 if value.dtype.kind == "f" else MOST_ITEMS
    items = value.ravel().tolist() if value.size <= most else None
    return Array(str(value.dtype), value.shape, items)


def cases(recipe, random):
    """Sizes that are usual, small, 1 and 0. Equal ones and multiples suit most programs."""
    large = dict.fromkeys(LABELS, 4) | {random.choice(LABELS): random.randint(9, 30)}
    usual = [dict.fromkeys(LABELS, 12), dict(zip(LABELS, random.sample([4, 6, 8], 3), strict=True))]
    corners = [dict.fromkeys(LABELS, 1), dict.fromkeys(LABELS, random.choice([2, 3]))]
    for choices in (1, 2, 3, 5, 7), (0, 1, 2), (0, 0, 2, 4):
        corners.append({label: random.choice(choices) for label in LABELS})
    contents = np.random.default_rng(random.getrandbits(32))
    found = []
    for is_usual, choices in (True, [*usual, large]), (False, corners):
        for sizes in choices:
            sizes["n"] = random.randint(2, 4) if is_usual else random.randint(-1, 3)
            sizes["flag"] = random.randint(0, 1)
            feeds = {}
            for x, labels in recipe.shapes.items():
                shape = [sizes.get(label, label) for label in labels]
                numbers = contents.integers(-1, 3, shape) if labels else np.array(sizes[x.name])
                feeds[x.name] = numbers.astype(x.dtype)
            found.append(Case(sizes, feeds, is_usual))
    return found


def in_child(format, saved, feeds, every_value):
    try:
        run = import_module(f"tests.differential.{format}_runs").runner(saved, every_value)
    except Exception as error:  # noqa: BLE001  (runtimes refuse with every kind of error)
        return [Refused(f"it does not load: {error}", is_void=True)] * len(feeds)
    return list(map(run, feeds))


def run(model, cases, *, every_value=False):
    """For each case, the arrays by name or a Refused. One session serves all the cases."""
    format, runtime = "paddle", PADDLE
    if isinstance(model, bytes | dict):
        saved = model if isinstance(model, bytes) else json.dumps(model).encode()
    else:
        format, runtime, saved = "onnx", ONNXRUNTIME, model.SerializeToString()

    def attempt(cases):
        feeds = [case.feeds for case in cases]
        reply = runtime.call(f"{__name__}:in_child", format, saved, feeds, every_value)
        return reply if isinstance(reply, list) else None

    ended = [Refused("the runtime crashed or ran out of time", is_void=True)]
    return attempt(cases) or [(attempt([case]) or ended)[0] for case in cases]


def has_an_empty_tensor(arrays):
    lists = [x if isinstance(x, list) else [x] for x in arrays.values()]
    return any(not items or any(0 in x.shape for x in items) for items in lists)


def difference(wanted, got, *, floats=True):
    """How a run of a rewritten model differs from the original's. It is empty if they agree."""
    if isinstance(wanted, Refused):
        is_alike = wanted.is_void or isinstance(got, Refused)
        return "" if is_alike else f"it runs, and the original fails: {wanted.message[-300:]}"
    if isinstance(got, Refused):
        return f"it fails: {got.message[-300:]}"
    for name, y in got.items():
        x = wanted.get(name)
        if x != y and not (x and x[:2] == y[:2] and _are_close(x, y, floats)):
            return f"{name} is {str(y)[:200]}, and was {str(x)[:200]}"
    return ""


def _are_close(x, y, floats):
    is_exempt = x.dtype.startswith("float") and not floats
    return is_exempt or np.allclose(x.items, y.items, 1e-5, 1e-5, equal_nan=True)
