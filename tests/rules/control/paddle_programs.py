"""Paddle programs with control flow. They are exported in the child, where Paddle is loaded."""

import paddle
from paddle import _C_ops as ops
from paddle.base import core
from paddle.static import nn
from paddle.tensor import array_length, array_read, array_write, create_array

from symshape.formats.paddle.runtime.ops import static_program


def number(value):
    return paddle.full([1], value, "int64")


def for_each(n, body, *values):
    def step(i, *values):
        return [i + 1, *(body(i, *values) or ())]

    return nn.while_loop(lambda i, *_: i < n, step, [number(0), *values])[1:]


def sliding_window(x, y, n):
    return for_each(n, lambda i, cache: [paddle.concat([cache, y])[-5:]], x)


def counter_written_in_place(x, y, n):
    """Neither the counter nor the array is carried in the file."""
    seen, array = number(0), create_array("float32")

    def body(i):
        array_write(x, seen, array)
        paddle.increment(seen)

    for_each(n, body)
    return [paddle.zeros([seen[0], 2]), paddle.zeros([array_length(array)[0]])]


def written_in_one_arm(x, y, n):
    array, size = create_array("float32", [x]), number(2)

    def then():
        array_write(y, number(1), array)
        paddle.assign(number(7), output=size)

    nn.cond(n > 2, then)
    return [array_read(array, array_length(array) - 1), paddle.zeros([size[0]])]


def items_that_grow(x, y, n):
    array = create_array("float32", [x])

    def body(i):
        array_write(paddle.concat([x, paddle.zeros([i[0], 4])]), i + 1, array)

    for_each(n, body)
    return [array_read(array, array_length(array) - 1)]


def nested_appends(x, y, n):
    array = create_array("float32", [x])

    def inner(j):
        array_write(x, array_length(array), array)

    for_each(n, lambda i: for_each(i, inner))
    return [ops.array_to_tensor(array, 0, True)[0]]


def chunks_joined(x, y, n):
    """An offset steps through the rows, and the last chunk may be shorter."""
    rows = paddle.shape(x)[:1]

    def step(start, done):
        return [start + 3, paddle.concat([done, paddle.slice(x, [0], [start], [start + 3])])]

    return nn.while_loop(lambda start, done: start < rows, step, [number(0), y])[1:]


def popped_and_sliced(x, y, n):
    array = create_array("float32", [x, y, x, y])
    first = ops.array_pop(array, 0)
    part = ops.slice_array(array, [-2], [9])
    tail = ops.slice_array(array, n, [3])
    alike = ops.create_array_like(array, 1.0)
    reads = [array_read(each, number(0)) for each in (array, part, alike)]
    array_read(tail, number(0))
    return [first, *reads, array_length(tail)]


def asserted(x, y, n):
    nn.control_flow.Assert(n < 4, [x])
    return [x]


def layer_in_python(x, y, n):
    return [nn.static_pylayer(lambda x: paddle.concat([x, y]), [x])]


def export(name, path):
    with static_program(paddle.pir.Program()) as program:
        x, y = (paddle.static.data(each, [-1, 4]) for each in "xy")
        results = globals()[name](x, y, paddle.static.data("n", [1], "int64"))
        for column, result in enumerate(results):
            ops.fetch(result, f"out{column}", column)
        core.serialize_pir_program(program, path)
