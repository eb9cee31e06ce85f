"""A small model with weights. It is exported in the child process, where Paddle is loaded."""

import paddle

from symshape.formats.paddle.runtime.ops import static_program


def export(prefix):
    with static_program(paddle.pir.Program()):
        x = paddle.static.data("x", [-1, 4])
        y = paddle.nn.functional.relu(paddle.nn.Linear(4, 3)(x))
        flat = y.reshape([paddle.shape(x)[0] * 3])
        executor = paddle.static.Executor(paddle.CPUPlace())
        executor.run(paddle.static.default_startup_program())
        paddle.static.save_inference_model(prefix, [x], [flat], executor)
