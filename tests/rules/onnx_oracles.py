"""Checks of ONNX ops that need a special run, or that have a schema and no CPU kernel."""

import re

import numpy as np
import pytest
from onnx import TensorProto, helper

from infer_rules.core.call import Call
from symshape.formats.onnx.runtime import ONNXRUNTIME
from symshape.formats.onnx.runtime import oracle as onnx_oracle
from symshape.runtimes.results import Refusal, RefusalError
from symshape.testing import NOTHING, check_rule
from symshape.testing.examples import example_of
from symshape.testing.symbolic_inputs import SIZES, hidden
from tests.rules.harness import calls_the_runtime, documented, ones, refuses
from tests.rules.static_checks import checked_statically


def in_child(function, *arguments):
    """Call a function of `onnx_runner`. A refusal raises, as the kit expects of an oracle."""
    reply = ONNXRUNTIME.call(f"tests.rules.onnx_runner:{function}", *arguments)
    if isinstance(reply, Refusal):
        raise RefusalError(reply)
    return reply


def node_of(name, arguments, scalar_shape=()):
    """The fields of the op's node, as the child takes them."""
    return onnx_oracle._node(onnx_oracle.fitted(example_of(name, arguments)), scalar_shape)


def arrays_like(observed):
    return tuple(seen and np.zeros(seen.shape, seen.dtype) for seen in observed)


def run_by(function, name, *options):
    """An oracle that runs the op through a function of `onnx_runner`."""

    def oracle(**arguments):
        return arrays_like(in_child(function, node_of(name, arguments), *options))

    return calls_the_runtime(oracle)


def array(text):
    """An array of ones from a text such as `int8[2, 3]`."""
    dtype, sizes = re.fullmatch(r"(\w+)\[(.*)\]", text).groups()
    if dtype == "bfloat16":
        dtype = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)
    return np.ones([int(size) for size in sizes.split(",") if size], dtype)


def with_arrays(arguments):
    """A tuple stands for a float32 operand of that shape, and a text for its `array`."""

    def convert(x):
        if isinstance(x, str) and x.endswith("]"):
            return array(x)
        return ones(*x) if isinstance(x, tuple) else x

    return {name: convert(x) for name, x in arguments.items()}


def gives(name, arguments, results):
    """Assert that the rule gives these arrays' shapes and types, from numbers and from symbols."""
    arguments = arguments | dict(result_count=len(results))
    for hide in NOTHING, SIZES:
        verdict = check_rule(name, lambda **given: tuple(results), hide, **arguments)
        assert verdict.compared and "unknown" not in verdict.imprecision, verdict


def fits_schema(name, arguments, *, typed=False):
    """The signature fits the schema, and the rule gives the shapes that onnxruntime infers.

    Element types are compared only if the arguments are `typed` as the schema wants.
    """
    example = example_of(name, arguments)
    assert not onnx_oracle.signature_faults(example.rule)
    theirs = in_child("loaded", node_of(name, arguments))
    given = hidden(example, NOTHING)
    call = Call(example.name, given.attributes, len(theirs), example.version)
    ours = call.apply(example.rule.info.operands(given.operands, given.attributes)).results
    for inferred, static in zip(ours, theirs, strict=True):
        if static is not None and inferred.shape is not None:
            assert inferred.shape == static.shape
            assert not typed or inferred.dtype == static.dtype.name


def specified(cases, *, schemas=True):
    """A test of each op, from valid arguments, their results, and changes that it must refuse.

    A name may carry a version, as in `onnx.Crop-9`, and then a `#` and any label. With `schemas`,
    onnxruntime loads each op too.
    """
    mark = checked_statically if schemas else documented

    @mark(*[re.split("[-#]", key)[0] for key in cases])
    @pytest.mark.parametrize("key", cases)
    def test(key):
        name, (valid, results, *changes) = key.partition("#")[0], cases[key]
        valid = with_arrays(valid) | dict(result_count=len(results))
        gives(name, valid, [array(text) for text in results])
        for change in changes:
            refuses(name, valid, **with_arrays(change))
        if schemas:
            fits_schema(name, valid, typed=True)

    return test
