from tests.rules.onnx_oracles import specified

PRODUCT = dict(a=(3, 1, 2), b=(4, 2)), ["float32[3, 4, 2]"], dict(b=(4, 1)), dict(a=(3, 2))

test_ops = specified(
    {
        "com.microsoft.ComplexMul": PRODUCT,
        "com.microsoft.ComplexMulConj": PRODUCT,
        "com.microsoft.Rfft": (dict(x=(3, 4, 10), signal_ndim=2), ["float32[3, 4, 6, 2]"]),
        "com.microsoft.Irfft": (
            dict(x=(3, 4, 6, 2), signal_ndim=2),
            ["float32[3, 4, 10]"],
            dict(x=(3, 4, 6, 3)),
            dict(x=(3, 4, 0, 2)),
        ),
    }
)
