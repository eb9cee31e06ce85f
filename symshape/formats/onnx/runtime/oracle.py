"""An example as an ONNX node. The op's schema decides what is an input and what an attribute."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np

from infer_rules.core.call import NEWEST
from infer_rules.core.registry import Rule, all_rules
from infer_rules.core.signature import Param, Role
from symshape.formats.onnx.names import ONNX_NUMBERS, domain_and_type
from symshape.formats.onnx.runtime import ONNXRUNTIME
from symshape.formats.onnx.runtime.schema import Schema
from symshape.runtimes.oracle import Example, OpOracle
from symshape.runtimes.results import Answer, Refusal

FIRST_OPSET = 7

_NUMPY_NAMES = {"float": "float32", "double": "float64", "string": "object"}


@cache
def schemas(name: str) -> list[Schema]:
    found: list[Schema] = ONNXRUNTIME.call(".ops:schemas", *domain_and_type(name))
    if not found:
        raise LookupError(f"neither ONNX nor onnxruntime knows {name}: give an oracle of your own")
    return found


def _schema(name: str, version: int) -> Schema:
    fitting = [schema for schema in schemas(name) if schema.since <= version]
    if not fitting:
        raise LookupError(f"{name} does not exist before version {schemas(name)[0].since}")
    return fitting[-1]


def versions(rule: Rule) -> list[int]:
    """The versions at which the op changed, among those that this rule serves."""
    known = [schema.since for schema in schemas(rule.name)]
    first = max(rule.since, known[0], FIRST_OPSET if rule.name.startswith("onnx.") else 1)
    later = [r.since for r in all_rules() if r.name == rule.name and r.since > rule.since]
    end = min(later, default=NEWEST)
    if end <= first:  # the rule is for older opsets alone
        return [max(rule.since, known[0])]
    return [first, *[version for version in known if first < version < end]]


def runs_natively(rule: Rule) -> bool:
    """Whether onnxruntime runs the op at some version that this rule serves."""
    call = ONNXRUNTIME.call
    return any(call(".ops:runs_natively", *domain_and_type(rule.name), v) for v in versions(rule))


def fitted(example: Example) -> Example:
    """Attributes that the op lacks at this version are left out."""
    schema = _schema(example.name, example.version)
    arguments = {
        param.name: value
        for param, value in example.given()
        if param.role is not Role.ATTRIBUTE or param.name in schema.attributes
    }
    named_results = min(len(example.rule.info.results), schema.max_results)
    return example._replace(
        version=example.version if example.version != NEWEST else _newest(example.name),
        arguments=arguments,
        result_count=example.result_count or named_results,
        literals=frozenset(schema.attributes),
    )


def _newest(name: str) -> int:
    return max(schemas(name)[-1].since, FIRST_OPSET if name.startswith("onnx.") else 1)


def ask(example: Example, *, reference: bool = False) -> Answer | Refusal:
    function = ".ops:run_reference" if reference else ".ops:run"
    reply: Answer | Refusal = ONNXRUNTIME.call(function, _node(example, ()))
    if isinstance(reply, Refusal) and any(_is_bare_scalar(example, *p) for p in example.given()):
        # Some ops, such as TopK, take a number as a vector of one.
        again: Answer | Refusal = ONNXRUNTIME.call(function, _node(example, (1,)))
        return again if isinstance(again, Answer) else reply
    return reply


def _is_bare_scalar(example: Example, param: Param, value: Any) -> bool:
    is_input = param.role is Role.MUTABLE and param.name not in (example.literals or ())
    return is_input and isinstance(value, int | float)


def _node(example: Example, scalar_shape: tuple[int, ...]) -> tuple[Any, ...]:
    schema = _schema(example.name, example.version)
    attributes, inputs = [], {}
    for param, value in example.given():
        if param.role is Role.OPERAND or param.name not in schema.attributes:
            inputs[param.name] = value
            continue
        if param.type == "DataType":
            value = ONNX_NUMBERS.get(value, value)
        elif param.role is Role.MUTABLE and isinstance(value, np.ndarray):
            value = value.tolist()
        attributes.append((param.name, value, schema.attributes[param.name]))
    bare = {
        param.name: _Bare(value, param.type in ("IntArray", "Scalar(int)"))
        for param, value in example.given()
        if param.role is Role.MUTABLE and param.name in inputs and not isinstance(value, np.ndarray)
    }
    operands = example.rule.info.operands(inputs | bare, schema.attributes)
    types = {
        variable: x.dtype.name
        for (variable, _), x in zip(schema.inputs, operands, strict=False)
        if isinstance(x, np.ndarray)
    }
    for position, x in enumerate(operands):
        if isinstance(x, _Bare):
            variable, allowed = schema.inputs[min(position, len(schema.inputs) - 1)]
            array = np.array(x.value).astype(types.setdefault(variable, x.dtype(allowed)))
            operands[position] = array if array.ndim else array.reshape(scalar_shape)
    return (
        *domain_and_type(example.name),
        example.version,
        operands,
        attributes,
        example.result_count,
    )


class _Bare:
    """A mutable attribute that is to be an input, and has no element type yet."""

    def __init__(self, value: Any, whole: bool) -> None:
        self.value = value
        self._whole = whole or np.array(value).dtype.kind in "iu"

    def dtype(self, allowed: list[str]) -> str:
        names = [kind.removeprefix("tensor(").removesuffix(")") for kind in allowed]
        liked = ("int64", "int32", "float") if self._whole else ("float", "double", "int64")
        name = next((name for name in liked if name in names), names[0])
        return _NUMPY_NAMES.get(name, name)


def signature_faults(rule: Rule) -> list[str]:
    """How a signature differs from the schemas of the versions that it serves."""
    served = [_schema(rule.name, version) for version in versions(rule)]
    real = {name for schema in schemas(rule.name) for name in schema.attributes}
    faults = [
        f"no version of the op has the attribute {param.name}"
        for param in rule.info.having(Role.ATTRIBUTE)
        if param.name not in real
    ]
    for schema in served:
        takers = rule.info.having(Role.OPERAND, Role.MUTABLE)
        room = sum(p.role is Role.OPERAND or p.name not in schema.attributes for p in takers)
        if room < len(schema.inputs) and not any(param.is_list for param in takers):
            faults.append(f"version {schema.since} has {len(schema.inputs)} inputs, not {room}")
    return faults


ORACLE = OpOracle(ask, partial(ask, reference=True), fitted)
