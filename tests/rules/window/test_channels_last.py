import numpy as np

from tests.rules.onnx_oracles import specified

X = dict(x=(2, 9, 12, 4))
BYTES = dict.fromkeys(["x_zero_point", "y_zero_point"], "uint8[]") | dict(x_scale=(), y_scale=())
BYTES |= dict(x="uint8[2, 9, 12, 4]")
FILTERS = dict(w_scale=(), w_zero_point="uint8[]", **BYTES)
STEPS = dict(strides=[2, 1], pads=[1, 0, 1, 0])
POOL = dict(X, kernel_shape=[3, 2], **STEPS)
POOLED, EMPTY = "float32[2, 5, 11, 4]", dict(x=(2, 9, 12, 0))
SAME = ["float32[2, 9, 12, 4]"]
OTHER_CHANNELS = dict(x=(2, 9, 12, 5))
GLOBAL = X, ["float32[2, 1, 1, 4]"], EMPTY
STATISTICS = dict.fromkeys(["scale", "B", "mean", "var"], (4,))

CASES = {
    "Conv": (dict(X, w=(6, 2, 3, 2), group=2, **STEPS), ["float32[2, 5, 11, 6]"], OTHER_CHANNELS),
    "Conv#one axis": (dict(x=(2, 9, 4), w=(6, 4, 3)), ["float32[2, 7, 6]"], dict(b=(4,))),
    "QLinearConv": (
        dict(FILTERS, w="uint8[6, 4, 3, 2]", **STEPS),
        ["uint8[2, 5, 11, 6]"],
        OTHER_CHANNELS,
    ),
    "ConvTranspose": (dict(X, w=(4, 6, 3, 2), **STEPS), ["float32[2, 17, 13, 6]"], OTHER_CHANNELS),
    "QLinearConvTranspose": (
        dict(FILTERS, w="uint8[4, 6, 3, 2]", **STEPS),
        ["uint8[2, 17, 13, 6]"],
        OTHER_CHANNELS,
    ),
    "AveragePool": (POOL, [POOLED], EMPTY),
    "LpPool": (POOL, [POOLED], EMPTY),
    "MaxPool": (POOL, [POOLED], EMPTY),
    "QLinearAveragePool": (POOL | BYTES, ["uint8[2, 5, 11, 4]"], EMPTY),
    "GlobalAveragePool": GLOBAL,
    "GlobalLpPool": GLOBAL,
    "GlobalMaxPool": GLOBAL,
    "MaxUnpool": (
        dict(POOL, i="int64[2, 4, 9, 12]"),
        ["float32[2, 17, 13, 4]"],
        dict(i="int64[2, 4, 9, 11]"),
    ),
    "BatchNormalization": (X | STATISTICS, SAME, OTHER_CHANNELS),
    "InstanceNormalization": (dict(X, scale=(4,), B=(4,)), SAME, OTHER_CHANNELS),
    "LRN": (dict(X, size=3), SAME, dict(x=(2, 4))),
    "DepthToSpace": (dict(X, blocksize=2), ["float32[2, 18, 24, 1]"], OTHER_CHANNELS),
    "SpaceToDepth": (dict(X, blocksize=3), ["float32[2, 3, 4, 36]"], dict(x=(2, 9, 11, 3))),
    "GridSample": (dict(X, grid=(2, 5, 7, 2)), ["float32[2, 5, 7, 4]"], dict(grid=(3, 5, 7, 2))),
    "Resize": (
        dict(X, sizes=np.array([2, 5, 7, 4])),
        ["float32[2, 5, 7, 4]"],
        dict(x=(2, 0, 12, 4)),
    ),
    "Resize#by scales": (dict(X, scales=np.float32([1, 2, 2, 1])), ["float32[2, 18, 24, 4]"]),
}

test_ops = specified({f"com.ms.internal.nhwc.{name}": case for name, case in CASES.items()})
