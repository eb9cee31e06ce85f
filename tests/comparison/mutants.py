"""Random programs with one small change, and real runs that judge what `diff` says of them."""

from copy import deepcopy
from random import Random

import numpy as np
from onnx import numpy_helper

import symshape
from symshape import ShapeError, Tensor
from symshape.checking.equivalence import OutputRunner
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.results import Refusal
from symshape.testing.programs.drawing import built, random_recipe

KIN = [
    ("Add", "Sub", "Mul"),
    ("Min", "Max"),
    ("Floor", "Ceil"),
    ("Less", "Greater"),
    ("Relu", "Abs"),
]
RAN = {"old": (True, False), "new": (False, True), "both": (True, True)}


def nudge_a_number(model, random):
    for stored in random.sample(list(model.graph.initializer), len(model.graph.initializer)):
        numbers = numpy_helper.to_array(stored).copy()
        if numbers.dtype == np.int64 and numbers.size and np.all(abs(numbers) < 1000):
            numbers.flat[random.randrange(numbers.size)] += random.choice([-1, 1, 2])
            stored.CopyFrom(numpy_helper.from_array(numbers, stored.name))
            break


def swap_an_op(model, random):
    options = [(node, kin) for node in model.graph.node for kin in KIN if node.op_type in kin]
    for node, kin in random.sample(options, bool(options)):
        node.op_type = random.choice([name for name in kin if name != node.op_type])


def relabel_an_axis(model, random):
    dim = random.choice([d for x in model.graph.input for d in x.type.tensor_type.shape.dim])
    if random.random() < 0.3:
        dim.dim_value = random.choice([1, 2, 3])
    else:
        dim.dim_param = random.choice("abcd")


def pair(seed):
    random = Random(seed)
    old = built(random_recipe(random, "onnx", control_flow=seed % 3 == 0))
    new = deepcopy(old)
    random.choice([nudge_a_number, nudge_a_number, swap_an_op, relabel_an_axis])(new, random)
    return old, new


def real_shapes(model, example, contents):
    """The outputs' shapes in the model's own runtime, or None if that refuses the input."""
    program = symshape.load(model)
    inputs = {}
    for name, value in program.inputs.items():
        held = contents.get(name)
        data = held if not isinstance(held, int) else [held] * int(np.prod(example[name]))
        inputs[name] = Tensor(example[name], value.declared.dtype, data)
    outputs = OutputRunner(program, OP_SECONDS, OP_BYTES).run(inputs, {})
    return None if isinstance(outputs, Refusal) else [np.shape(y) for y in outputs.values()]


def confirm(old, new, difference):
    a, b = (real_shapes(x, difference["example"], difference["contents"]) for x in (old, new))
    assert (a is not None, b is not None) == RAN[difference["accepted_by"]] and a != b, difference


def confirm_same(old, new, found, random):
    """At any sizes within the assumptions, both refuse or both give the same shapes."""
    entries = found["inputs"].values()
    parts = [part for x in entries for part in [*x["shape"], *x.get("data", ())]]
    for _ in range(4):
        sizes = {part: random.randrange(6) for part in parts if isinstance(part, str)}
        sizes |= {x["data"][0]: random.randrange(2) for x in entries if x["dtype"] == "bool"}
        assumed = [symshape.parse_condition(line["expr"]) for line in found["assumptions"]]
        if all(symshape.substitute(condition, sizes) is True for condition in assumed):
            example, contents = (
                {
                    n: [sizes.get(p, p) for p in x[key]]
                    for n, x in found["inputs"].items()
                    if key in x
                }
                for key in ("shape", "data")
            )
            a, b = (real_shapes(x, example, contents) for x in (old, new))
            assert a == b, (example, contents)


def judged(seed):
    """What `diff` says of a pair, once real runs have confirmed it."""
    old, new = pair(seed)
    try:
        found = symshape.diff(old, new)
    except ShapeError:  # Neither model runs on any input.
        return None
    for difference in found["differences"]:
        if "example" in difference:
            confirm(old, new, difference)
    if found["same"]:
        confirm_same(old, new, found, Random(seed))
    return found
