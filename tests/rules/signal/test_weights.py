import numpy as np
import pytest
from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import checks, refuses_at_run_time

TYPES = st.none() | dtypes("float32", "float64", "int32")
BAND = dict(
    sample_rate=np.int64(8000), lower_edge_hertz=np.float32(0), upper_edge_hertz=np.float32(3000)
)


@checks("onnx.BlackmanWindow", "onnx.HannWindow", "onnx.HammingWindow")
def test_window(draw, op):
    size = draw(st.integers(-1, 9))
    return dict(size=size, periodic=draw(st.booleans()), output_datatype=draw(TYPES))


# onnxruntime runs some negative lengths, which the rule assumes away.
@checks("onnx.MelWeightMatrix", excused=lambda given: given["dft_length"] < 0)
def test_mel_weight_matrix(draw, op):
    return dict(
        BAND,
        num_mel_bins=draw(st.integers(-1, 5)),
        dft_length=draw(st.integers(-3, 17)),
        output_datatype=draw(TYPES),
    )


@pytest.mark.parametrize("name", ["Blackman", "Hann", "Hamming"])
def test_a_window_of_a_negative_size_is_refused(name):
    refuses_at_run_time(f"onnx.{name}Window-17", size=-1)


def test_a_negative_number_of_mel_bins_is_refused():
    refuses_at_run_time("onnx.MelWeightMatrix", num_mel_bins=-1, dft_length=8, **BAND)
