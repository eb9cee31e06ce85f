"""Generated ONNX models of any size."""

import numpy as np
import onnx


def _model(inputs: str, lines: list[str], output: str, **constants: object) -> onnx.ModelProto:
    body = "\n".join(lines)
    text = f'<ir_version: 9, opset_import: ["": 18]> generated ({inputs}) => ({output}) {{{body}}}'
    model = onnx.parser.parse_model(text)
    for name, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return model


def decoder(layers: int) -> onnx.ModelProto:
    """Attention layers with a cache, whose reshapes are computed as exporters compute them."""
    lines = [
        line
        for i in range(layers)
        for line in f"""
            size{i} = Shape(x{i})
            rows{i} = Slice(size{i}, zero, two)
            split{i} = Concat<axis = 0>(rows{i}, heads)
            whole{i} = Concat<axis = 0>(rows{i}, rest)
            mixed{i} = MatMul(x{i}, weight)
            parted{i} = Reshape(mixed{i}, split{i})
            query{i} = Transpose<perm = [0, 2, 1, 3]>(parted{i})
            keys{i} = Concat<axis = 2>(cache, query{i})
            turned{i} = Transpose<perm = [0, 1, 3, 2]>(keys{i})
            scores{i} = MatMul(query{i}, turned{i})
            shares{i} = Softmax(scores{i})
            seen{i} = MatMul(shares{i}, keys{i})
            back{i} = Transpose<perm = [0, 2, 1, 3]>(seen{i})
            joined{i} = Reshape(back{i}, whole{i})
            x{i + 1} = Add(x{i}, joined{i})
        """.splitlines()
    ]
    inputs = "float[batch, seq, 16] x0, float[batch, 4, past, 4] cache"
    weight = np.zeros((16, 16), np.float32)
    sizes = {"zero": [0], "two": [2], "heads": [4, 4], "rest": [-1]}
    return _model(inputs, lines, f"float[?, ?, ?] x{layers}", weight=weight, **sizes)


def pyramid(stages: int) -> onnx.ModelProto:
    """Stages that halve an image, double it again, and add it to what it was."""
    lines = [
        line
        for i in range(stages)
        for line in f"""
            small{i} = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(x{i}, kernel)
            active{i} = Relu(small{i})
            large{i} = Resize(active{i}, "", scales)
            x{i + 1} = Add(x{i}, large{i})
        """.splitlines()
    ]
    kernel, scales = np.zeros((2, 2, 3, 3), np.float32), np.array([1, 1, 2, 2], np.float32)
    output = f"float[?, ?, ?, ?] x{stages}"
    return _model("float[batch, 2, h, w] x0", lines, output, kernel=kernel, scales=scales)


def experts(count: int) -> onnx.ModelProto:
    """Layers that each pick rows by their contents, work on them, and put them back.

    Each has a fresh symbol for its number of rows, and requires that it has a first row.
    """
    lines = [
        line
        for i in range(count)
        for line in f"""
            score{i} = MatMul(x{i}, gate)
            chosen{i} = Greater(score{i}, limit)
            found{i} = NonZero(chosen{i})
            places{i} = Transpose(found{i})
            rows{i} = GatherND(x{i}, places{i})
            first{i} = Gather(rows{i}, zero)
            mixed{i} = MatMul(rows{i}, weight)
            shares{i} = Softmax(mixed{i})
            moved{i} = Add(shares{i}, first{i})
            x{i + 1} = ScatterND(x{i}, places{i}, moved{i})
        """.splitlines()
    ]
    weights = {"gate": np.zeros(16, np.float32), "weight": np.zeros((16, 16), np.float32)}
    output = f"float[?, ?] x{count}"
    return _model("float[seq, 16] x0", lines, output, limit=np.float32(0), zero=0, **weights)


def sieve(count: int) -> onnx.ModelProto:
    """Layers that each drop some rows, so each fresh symbol is bounded by the one before it."""
    lines = [
        line
        for i in range(count)
        for line in f"""
            mixed{i} = MatMul(x{i}, weight)
            shares{i} = Softmax(mixed{i})
            score{i} = MatMul(shares{i}, gate)
            chosen{i} = Greater(score{i}, limit)
            x{i + 1} = Compress<axis = 0>(shares{i}, chosen{i})
        """.splitlines()
    ]
    weights = {"gate": np.zeros(16, np.float32), "weight": np.zeros((16, 16), np.float32)}
    output = f"float[?, ?] x{count}"
    return _model("float[seq, 16] x0", lines, output, limit=np.float32(0), **weights)
