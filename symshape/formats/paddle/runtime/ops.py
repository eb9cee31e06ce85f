"""One Paddle op, run eagerly or as a program of one op. This runs in the child."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from math import prod
from typing import Any, NamedTuple

import numpy as np
import paddle
from paddle.base import core, libpaddle

from symshape.formats.paddle.runtime.layout import Layout
from symshape.runtimes.results import MAX_ITEMS, Answer, Observed, RuntimeTensor, observed

paddle.set_flags(
    {
        "FLAGS_pir_apply_inplace_pass": False,
        "FLAGS_new_executor_sequential_run": True,
        "FLAGS_use_stride_kernel": False,  # eager views have shape code that programs never run
    }
)

# These ops have only a strided kernel.
_VIEWS = (
    "as_strided",
    "index_select_strided",
    "tensor_unfold",
    "view_dtype",
    "view_shape",
    "view_slice",
)
# These entries of `_C_ops` lack a flag of their op, and take an axis of None in its place.
_EVERY_AXIS_FLAGS = {"argmax": "flatten", "argmin": "flatten", "logsumexp": "reduce_all"}


class Argument(NamedTuple):
    name: str
    type: str
    value: Any


def _arguments(name: str, fields: list[tuple[str, str, Any]]) -> list[Argument]:
    arguments = {field[0]: Argument(*field) for field in fields}
    if name in _EVERY_AXIS_FLAGS and arguments.pop(_EVERY_AXIS_FLAGS[name]).value:
        arguments["axis"] = arguments["axis"]._replace(value=None)
    return list(arguments.values())


def _function(ops: Any, name: str) -> Any:
    return getattr(ops, name, None) or getattr(ops, f"{name}_", None)


def _literal(argument: Argument) -> Any:
    if argument.type == "Place":
        return paddle.CPUPlace()
    if argument.type == "DataType":
        return getattr(paddle, argument.value) if argument.value else core.DataType.UNDEFINED
    return argument.value


def _holds_tensors(argument: Argument) -> bool:
    value = argument.value
    return isinstance(value[0] if isinstance(value, list) and value else value, np.ndarray)


def _tensor(array: Any) -> Any:
    if isinstance(array, list):
        return [_tensor(item) for item in array]
    if array.dtype.isbuiltin == 2:  # a type that NumPy lacks
        return paddle.to_tensor(array.astype("float32")).astype(array.dtype.name)
    return core.eager.Tensor(array, paddle.CPUPlace())


def seen(tensor: Any) -> Observed:
    """An eager tensor or a list of them."""
    if isinstance(tensor, list | tuple):
        return [seen(item) for item in tensor]
    if tensor is None or (not tensor._is_initialized() and 0 not in tensor.shape):
        return None
    return _seen(tuple(tensor.shape), tensor.dtype, tensor)


def _seen(shape: tuple[int, ...], element_type: Any, tensor: Any) -> Observed:
    dtype = str(element_type).removeprefix("paddle.")
    if min(shape, default=0) < 0:
        raise ValueError(f"its result has the shape {list(shape)}")
    if 0 in shape:
        return RuntimeTensor(shape, dtype, [])
    if prod(shape) > MAX_ITEMS or "bfloat" in dtype or "float8" in dtype:
        return RuntimeTensor(shape, dtype)
    return observed(np.array(tensor))


def _eager_value(argument: Argument) -> Any:
    return _tensor(argument.value) if _holds_tensors(argument) else _literal(argument)


def _results(made: Any) -> list[Observed]:
    return [seen(result) for result in (made if isinstance(made, tuple) else [made])]


def _run_legacy(name: str, arguments: list[Argument]) -> list[Observed]:
    """A few old ops have only this entry, which takes attributes as pairs of name and value."""
    operands = [_eager_value(a) for a in arguments if a.type.startswith("Tensor")]
    attributes = [(a.name, _literal(a)) for a in arguments if not a.type.startswith("Tensor")]
    return _results(getattr(core.eager.ops.legacy, name)(*operands, *chain(*attributes)))


def run(name: str, fields: list[tuple[str, str, Any]], result_count: int) -> Answer:
    arguments = _arguments(name, fields)
    paddle.set_flags({"FLAGS_use_stride_kernel": name.removesuffix("_grad") in _VIEWS})
    eager, static = _function(core.eager.ops, name), _function(libpaddle.pir.ops, name)
    if eager and all(argument.type != "TensorArray" for argument in arguments):
        results = _results(eager(*map(_eager_value, arguments)))
        # An eager call leaves out the results that only the gradient needs.
        if len(results) >= result_count or not static:
            return Answer("Paddle", results)
    if not static:
        return Answer("Paddle", _run_legacy(name, arguments))
    with _one_op(name, arguments) as (op, feeds, _):
        return Answer("Paddle", fetched(op.results()[:result_count], feeds))


@contextmanager
def _one_op(name: str, arguments: list[Argument]) -> Iterator[tuple[Any, dict[str, Any], Any]]:
    """A program that holds the op: the op, the feeds, and the value made for each argument."""
    build = _function(libpaddle.pir.ops, name)
    if build is None:
        raise NotImplementedError(f"paddle._C_ops has no {name}")
    feeds: dict[str, Any] = {}

    def data(array: Any) -> Any:
        if isinstance(array, list):
            return [data(item) for item in array]
        feeds[label := f"x{len(feeds)}"] = array
        return paddle.static.data(label, array.shape, array.dtype.name)

    def operand(argument: Argument) -> Any:
        if argument.type != "TensorArray":
            return data(argument.value) if _holds_tensors(argument) else _literal(argument)
        dtype = argument.value[0].dtype.name if argument.value else "float32"
        return paddle.tensor.create_array(dtype, data(argument.value))

    with static_program(paddle.pir.Program()) as program:
        values = {argument.name: operand(argument) for argument in arguments}
        build(*values.values())
        ops = program.global_block().ops
        names = (f"pd_op.{name}", f"pd_op.{name}_")
        yield next(op for op in reversed(ops) if op.name() in names), feeds, values


@contextmanager
def static_program(program: Any) -> Iterator[Any]:
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program, paddle.pir.Program()):
            yield program
    finally:
        paddle.disable_static()


class Fetcher:
    """Runs the current program and reads these values."""

    def __init__(self, values: list[Any], scope: Any) -> None:
        self._scope = scope
        self._are_lists = [value.initialized() and value.is_combine() for value in values]
        self._groups = [_tensors_in(value) for value in values]

    def __call__(self, feeds: dict[str, Any]) -> list[Observed]:
        wanted = [tensor for group in self._groups for tensor in group]
        with paddle.static.scope_guard(self._scope):
            # A used executor leaves an earlier run's tensor where a branch yields an empty one.
            executor = paddle.static.Executor(paddle.CPUPlace())
            dense = executor.run(feed=feeds, fetch_list=wanted, return_numpy=False)
        found = iter([_dense(tensor) for tensor in dense])
        results: list[Observed] = []
        for is_list, group in zip(self._are_lists, self._groups, strict=True):
            items = [next(found) for _ in group]
            results.append(items if is_list else items[0] if items else None)
        return results


def fetched(values: list[Any], feeds: dict[str, Any]) -> list[Observed]:
    return Fetcher(values, core.Scope())(feeds)


def _tensors_in(value: Any) -> list[Any]:
    if not value.initialized():
        return []
    if value.is_combine():
        return list(paddle._C_ops.builtin_split(value))
    return [value] if value.is_dense_tensor_type() else []


def _dense(tensor: Any) -> Observed:
    if not tensor._is_initialized() and (0 not in tensor.shape() or tensor.shape() == [0]):
        return None  # a result that the kernel did not write is fetched as [0]
    dtype = paddle.pir.core.vartype_to_datatype[tensor._dtype()]
    return _seen(tuple(tensor.shape()), dtype, tensor)


def layout(name: str, fields: list[tuple[str, str, Any]]) -> Layout:
    with _one_op(name, _arguments(name, fields)) as (op, _, values):
        sources = [_argument_behind(source, values) for source in op.operands_source()]
        attributes = op.attrs()
        plain = {
            name: value if isinstance(value := attributes.get(name), bool | int | str) else None
            for name in op.get_attr_names()
        }
        operands = list(zip(op.get_input_names(), sources, strict=False))
        return Layout(operands, plain, op.get_output_names())


def writes(name: str, fields: list[tuple[str, str, Any]]) -> dict[int, int]:
    """For the op's in-place variant: from the position of a result to that of its operand."""
    with _one_op(name.removesuffix("_") + "_", _arguments(name, fields)) as (op, _, _):
        return dict(core.pir.get_op_inplace_info(op))


def _argument_behind(source: Any, values: dict[str, Any]) -> str | None:
    if not source.initialized():
        return None
    if source.is_combine() and source.get_defining_op().num_operands():
        source = source.get_defining_op().operand_source(0)
    for name, value in values.items():
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, paddle.pir.Value) and first.is_same(source):
            return name
    return None
