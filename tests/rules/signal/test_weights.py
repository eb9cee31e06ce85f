import numpy as np
from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import checks

TYPES = st.none() | dtypes("float32", "float64", "int32")


@checks("onnx.BlackmanWindow", "onnx.HannWindow", "onnx.HammingWindow")
def test_window(draw, op):
    size = draw(st.integers(-1, 9))
    return dict(size=size, periodic=draw(st.booleans()), output_datatype=draw(TYPES))


# onnxruntime runs some negative lengths, which the rule assumes away.
@checks("onnx.MelWeightMatrix", excused=lambda given: given["dft_length"] < 0)
def test_mel_weight_matrix(draw, op):
    return dict(
        num_mel_bins=draw(st.integers(-1, 5)),
        dft_length=draw(st.integers(-3, 17)),
        sample_rate=np.int64(8000),
        lower_edge_hertz=np.float32(0),
        upper_edge_hertz=np.float32(3000),
        output_datatype=draw(TYPES),
    )
