"""Small random programs of ops that never contradict each other, for tests of the analysis."""

from hypothesis import strategies as st

import symshape

# Each takes and gives matrices.
STEPS = {
    "relu": lambda b, x, y: b.op("onnx.Relu", x),
    "add": lambda b, x, y: b.op("onnx.Add", x, y),
    "product": lambda b, x, y: b.op("onnx.MatMul", x, y),
    "flip": lambda b, x, y: b.op("onnx.Transpose", x),
    "join": lambda b, x, y: b.op("onnx.Concat", x, y, axis=0),
    "cut": lambda b, x, y: b.op("onnx.Slice", x, starts=[1], ends=[9], axes=[1]),
    "like": lambda b, x, y: b.op("onnx.Expand", x, b.op("onnx.Shape", y)),
    "find": lambda b, x, y: b.op("onnx.Cast", b.op("onnx.NonZero", x), to="float32"),
}
places = st.integers(0, 30)
recipes = st.lists(
    st.tuples(st.sampled_from(sorted(STEPS)), places, places), min_size=1, max_size=12
)


def built(recipe):
    """The program, and its matrices."""
    build = symshape.Builder()
    matrices = [build.input(name, [None, None]) for name in "xyz"]
    for step, i, j in recipe:
        x, y = matrices[-1 - i % len(matrices)], matrices[j % len(matrices)]
        matrices.append(STEPS[step](build, x, y))
    return build.program, matrices


def outcome(ask, value):
    """The answer, or the fact that there is none."""
    try:
        return ask(value)
    except symshape.ShapeError:
        return "contradiction"
