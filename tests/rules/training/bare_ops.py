"""Gradient ops that no backward pass here builds, each as the only op of a program.

Paddle's own header says what operands and attributes an op has, so an example gives only those
that matter.
"""

import json
import re
from functools import cache
from itertools import count

import numpy as np

from symshape.formats.paddle.annotation import ELEMENT_NAMES
from tests.rules.test_paddle_signatures import op_classes

_ANY = np.ones((1, 1), "float32")  # the executor works out the shape of a result anew
_KINDS = {"int": "i32", "int64_t": "i64", "float": "f32", "double": "f64", "bool": "bool"}
_ZEROS = {"bool": False, "string": "", "float": 0.0, "double": 0.0}


@cache
def _classes():
    return {name.removesuffix("_"): body for name, body in op_classes()}


def layout(name):
    """The names of an op's operands and results, and the C++ type of each attribute."""
    body = _classes()[f"paddle.{name}"]
    operands = re.findall(r"(\w+)\(\) \{ return operand_source\(", body)
    results = re.findall(r"(\w+)\(\) \{ return result\(", body)
    built = re.sub(
        r"const |std::|phi::|&", "", re.search(r"void Build\(.*?&argument(.*)\);", body)[1]
    )
    pairs = re.findall(r", ([\w<>:]+) (\w+)", built)
    return operands, results, {name: kind for kind, name in pairs if kind != "pir::Value"}


def zero(kind):
    return [] if kind.startswith("vector") else _ZEROS.get(kind, 0)


def attribute(kind, value):
    if kind.startswith("vector"):
        return {"#": "0.a_array", "D": [attribute(kind[7:-1], item) for item in value]}
    if kind == "DataType":
        return {"#": "1.a_dtype", "D": value}
    return {"#": "0.a_str" if kind == "string" else f"0.a_{_KINDS[kind]}", "D": value}


def _type(x):
    if x is None:
        return {"#": "NULL"}
    if isinstance(x, list):
        return {"#": "0.t_vec", "D": [_type(item) for item in x]}
    return {"#": "0.t_dtensor", "D": [{"#": ELEMENT_NAMES[x.dtype.name]}, x.shape, "NCHW", [], 0]}


def described_input(name, x):
    return {
        "name": {"#": "0.a_str", "D": name},
        "shape": {"#": "1.a_intarray", "D": x.shape},
        "dtype": {"#": "1.a_dtype", "D": x.dtype.name},
        "place": {"#": "1.a_place", "D": [1, 0, ""]},
    }


def saved_op(kind, attributes, operands, results):
    """`results` maps each id to an array, or a list of arrays, of the type to declare."""
    return {
        "#": kind,
        "A": [{"N": name, "AT": value} for name, value in attributes.items()],
        "I": [{"%": number} for number in operands],
        "O": [{"%": number, "TT": _type(x)} for number, x in results.items()],
        "OA": [],
    }


def one_op_program(name, given):
    """The saved program, and its feeds. A tuple in `given` is a float32 operand of that shape."""
    operands, results, attributes = layout(name)
    ops, feeds, ids = [], {}, count(1)

    def add(kind, attributes, operands, results):
        ops.append(saved_op(kind, attributes, operands, {next(ids): x for x in results}))
        return ops[-1]["O"][0]["%"]

    def operand(x):
        if isinstance(x, list):
            return add("0.combine", {}, [*map(operand, x)], [x])
        feeds[label := f"x{len(feeds)}"] = x
        return add("1.data", described_input(label, x), [], [x])

    arrays = {key: _arrays(given[key]) for key in operands if key in given}
    numbers = [operand(arrays[key]) if key in arrays else 0 for key in operands]
    literals = {
        key: attribute(kind, given.get(key, zero(kind))) for key, kind in attributes.items()
    }
    made = add(f"1.{name}", literals, numbers, [arrays.get(x[:-5], _ANY) for x in results])
    if name.endswith("_sparse_grad"):  # selected rows can be fetched only as a dense tensor
        ops[-1]["O"][0]["TT"]["#"] = "1.t_selected_rows"
        add("1.get_tensor_from_selected_rows", {}, [made], [_ANY])
    return saved_program(ops), feeds


def saved_program(ops):
    block = {"#": "block_0", "args": [], "ops": ops}
    base = {"magic": "pir", "trainable": True, "version": 4}
    document = {"base_code": base, "program": {"regions": [{"#": "region_0", "blocks": [block]}]}}
    return json.dumps(document).encode()


def _arrays(x):
    if isinstance(x, list):
        return [_arrays(item) for item in x]
    return np.ones(x, "float32") if isinstance(x, tuple) else x
