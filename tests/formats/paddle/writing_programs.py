"""Paddle programs that write a tensor of sizes in place. They are exported in the child."""

import paddle
from paddle import _C_ops as ops
from paddle.base import core
from paddle.static import nn

from symshape.formats.paddle.runtime.ops import static_program
from tests.rules.control.paddle_programs import for_each

INT64 = core.DataType.INT64


def doubled(t):
    return ops.scale_(t, 2.0, 0.0, True)


def sevens(count):
    return paddle.full([count], 7, "int64")


def view_of_a_written_tensor(t, n):
    view = ops.unsqueeze_(t, [0])
    doubled(t)
    return view


def in_an_arm(t, n):
    view = ops.unsqueeze_(t, [0])

    def then():
        doubled(view)

    nn.cond(n > 1, then)
    return view


def in_a_loop(t, n):
    def body(i):
        ops.scale_(ops.unsqueeze_(t, [0]), 1.0, 1.0, True)

    for_each(n, body)
    return t


def assigned_after_a_write(t, n):
    earlier = doubled(t)
    ops.assign_out_(sevens(3), t)
    return earlier


WRITES = {
    "scale": lambda t, n: doubled(t),
    "fill": lambda t, n: ops.fill_(t, 3),
    "cumsum": lambda t, n: ops.cumsum_(t, 0, False, False, False),
    "broadcast": lambda t, n: ops.add_(t, paddle.ones([3, 2], "int64")),
    "compare": lambda t, n: ops.less_than_(t, t),
    "cast": lambda t, n: ops.cast_(t, core.DataType.FLOAT64).astype("int64"),
    "full": lambda t, n: ops.full_(t, [1], 5.0, INT64, paddle.CPUPlace()),
    "assign_out": lambda t, n: ops.assign_out_(sevens(3), t),
    "assign_value": lambda t, n: ops.assign_value_(t, [3], INT64, [1, 2, 3], paddle.CPUPlace()),
    "transpose": lambda t, n: ops.transpose_(ops.tile(t, [2, 1]), [1, 0]),
    "through_a_view": lambda t, n: doubled(ops.reshape_(t, [2, 1])),
    "through_shared_data": lambda t, n: doubled(ops.share_data(t)),
    "through_a_copy": lambda t, n: doubled(ops.reshape(t, [2, 1])),
    **{
        write.__name__: write
        for write in (view_of_a_written_tensor, in_an_arm, in_a_loop, assigned_after_a_write)
    },
}


def export(name, path):
    """The outputs are the sizes, the write's result, and a tensor of those sizes."""
    with static_program(paddle.pir.Program()) as program:
        sizes = paddle.shape(paddle.static.data("x", [-1, 4])) + 1
        result = WRITES[name](sizes, paddle.static.data("n", [1], "int64"))
        outputs = [paddle.assign(sizes), paddle.assign(result)]
        outputs += [paddle.zeros(sizes)] if name != "cast" else []
        for column, output in enumerate(outputs):
            ops.fetch(output, f"out{column}", column)
        core.serialize_pir_program(program, path)
