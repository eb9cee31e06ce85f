"""Small model files, made on the spot."""

import numpy as np
import onnx
import onnx.parser


def onnx_model(body, opset=18, ir_version=9, **initializers):
    header = f'<ir_version: {ir_version}, opset_import: ["": {opset}, "mine": 1]>'
    model = onnx.parser.parse_model(f"{header} test {body}")
    for name, array in initializers.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    return model


def encoder(rows=4):
    """x: [batch, seq, 4] -> y: [batch*seq, 6], through a weight and a stored shape."""
    return onnx_model(
        """(float[batch, seq, 4] x) => (float[?, ?] y) {
            product = MatMul(x, weight)
            y = Reshape(product, target)
        }""",
        weight=np.arange(rows * 6, dtype=np.float32).reshape(rows, 6),
        target=[-1, 6],
    )


def paddle_document(inner=4):
    """%3 = matmul(x, weight) with x: [-1, inner], declared with a false type."""

    def typed(number, dims):
        return {
            "%": number,
            "TT": {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, dims, "NCHW", [], 0]},
        }

    def op(kind, operands, result, **attributes):
        named = [{"N": name, "AT": {"#": k, "D": v}} for name, (k, v) in attributes.items()]
        return {"#": kind, "A": named, "I": [{"%": i} for i in operands], "O": [result]}

    no = "0.a_bool", False
    layer = "0.a_str", "/Linear/"
    ops = [
        {"#": "p", "A": [0, 1, 1, "weight"], "O": typed(1, [4, 6])},
        op("1.data", [], typed(2, [-1, inner]), name=("0.a_str", "x")),
        op("1.matmul", [2, 1], typed(3, [0, 0]), transpose_x=no, transpose_y=no, struct_name=layer),
        op("1.fetch", [3], typed(4, [0, 0]), name=("0.a_str", "out"), col=("0.a_i32", 0)),
    ]
    block = {"#": "block_0", "args": [], "ops": ops}
    return {"base_code": {"magic": "pir"}, "program": {"regions": [{"blocks": [block]}]}}
