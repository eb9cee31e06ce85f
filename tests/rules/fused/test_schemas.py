"""onnxruntime's ops that have no CPU kernel and no table of refusals, held to their schemas."""

from tests.rules.onnx_oracles import specified

IMAGE, FILTERED = (2, 9, 7, 3), ["float32[2, 5, 7, 8]"]
BYTES = dict(x="int8[2, 3, 4]", x_scale=(), y_scale=())
BYTES |= dict(x_zero_point="int8[]", y_zero_point="int8[]")

CASES = {
    "BiasSoftmax": (
        dict(x=(2, 3, 4), bias=(4,), axis=2, is_inner_broadcast=False),
        ["float32[2, 3, 4]"],
        dict(axis=3),
    ),
    # Without kernel_shape, onnxruntime's inference reads these weights with the channels first.
    "NhwcConv": (
        dict(x=IMAGE, w=(8, 5, 1, 3), kernel_shape=[5, 1]),
        FILTERED,
        dict(w=(8, 5, 1, 4)),
    ),
    "NhwcFusedConv": (dict(x=IMAGE, w=(8, 3, 5, 1)), FILTERED, dict(w=(8, 4, 5, 1))),
    "QLinearReduceMean": (dict(BYTES, axes=[-1], keepdims=True), ["int8[2, 3, 1]"], dict(axes=[3])),
    "RestorePadding": (dict(x=(5, 8), token_offset="int32[2, 3]"), ["float32[2, 3, 8]"]),
}

test_ops = specified({f"com.microsoft.{name}": case for name, case in CASES.items()})
