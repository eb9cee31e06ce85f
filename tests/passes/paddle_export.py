"""A small model with weights, saved and loaded as users do. This runs in the child."""

import numpy as np
import paddle

from symshape.formats.paddle.runtime.ops import static_program


def export(prefix):
    with static_program(paddle.pir.Program()):
        x = paddle.static.data("x", [-1, 4])
        y = paddle.nn.Linear(4, 3)(x)
        same = y.reshape([paddle.shape(y)[0], paddle.shape(y)[1]])
        flat = paddle.tanh(same).reshape([paddle.shape(same)[0] * paddle.shape(same)[1]])
        executor = paddle.static.Executor(paddle.CPUPlace())
        executor.run(paddle.static.default_startup_program())
        paddle.static.save_inference_model(prefix, [x], [flat], executor)


def run(prefix):
    predictor = paddle.inference.create_predictor(
        paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams")
    )
    predictor.get_input_handle("x").copy_from_cpu(np.ones((2, 4), np.float32))
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu().tolist()
