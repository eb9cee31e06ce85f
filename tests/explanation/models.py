"""Small programs, and ways to read an explanation's data."""

from pathlib import Path

import onnx

EXAMPLES = Path(__file__).parents[2] / "examples"
UNET = EXAMPLES / "unet.onnx"


def parsed(text):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18, "my": 1]>\n{text}')


def chain(data, link):
    """The steps behind a link as (value, size) pairs, depth first."""
    found, stack = [], [link]
    while stack:
        step = data["steps"][stack.pop()["step"]]
        found.append((step["value"], step["size"]))
        stack += reversed(step["from"])
    return found


def axis(data, number):
    return data["values"][0]["sizes"][number]


def conditions(proof):
    return [fact["expr"] for fact in proof["facts"]]
