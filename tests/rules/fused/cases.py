"""Arguments for ops with many operands, and running a rule on a documented example."""

import numpy as np
from hypothesis import strategies as st

from constraints import parse_dim
from infer_rules import DType, Tensor, TensorList
from infer_rules.core.call import Call
from symshape.formats.onnx.runtime import oracle as onnx_oracle


def codes(*shape):
    return np.ones(shape, "uint8")


def filled(value, *shape, dtype="int32"):
    return np.full(shape, value, dtype)


def sizes(draw, count, least=0, most=3):
    choices = [*range(max(least, 1), most + 1)] * 2 + [0] * (least == 0)
    return [draw(st.sampled_from(choices)) for _ in range(count)]


def one_of(draw, *choices):
    return choices[draw(st.integers(0, len(choices) - 1))]


def maybe(draw, value):
    return one_of(draw, None, value)


def tensor(text, dtype="float32", data=None):
    """A tensor from sizes such as "batch, 2*n, 4"."""
    return Tensor([parse_dim(size) for size in text.split(",") if size], DType(dtype), data)


def number(text, dtype="int32"):
    return tensor("", dtype, [parse_dim(text)])


def outcome(name, result_count=1, **arguments):
    """Apply a rule to operands by name, each a Tensor or the text of a float32 shape."""
    rule = Call(name, {}).rule
    if rule.info.variadic and name.startswith("com.microsoft.") and name not in WITHOUT_SCHEMA:
        assert not onnx_oracle.signature_faults(rule)
    operands = {
        param.name: tensor(value) if isinstance(value, str) else value
        for param in rule.info.params
        if isinstance(value := arguments.get(param.name), Tensor | TensorList)
        or (isinstance(value, str) and param.type == "Tensor")
    }
    attributes = {key: value for key, value in arguments.items() if key not in operands}
    return Call(name, attributes, result_count).apply(rule.info.operands(operands, attributes))


# Only builds with NCCL or for training know these.
WITHOUT_SCHEMA = {
    "com.microsoft.AllReduce",
    "com.microsoft.NegativeLogLikelihoodLossInternal",
    "com.microsoft.SoftmaxCrossEntropyLossInternal",
}


def inferred(name, result_count=1, **arguments):
    return list(outcome(name, result_count, **arguments).results)
