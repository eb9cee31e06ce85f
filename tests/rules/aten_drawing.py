"""Strategies that the tests of ATen's rules share."""

from hypothesis import strategies as st

from symshape.testing import dtypes

# Enough types to meet each case of PyTorch's promotion.
aten_dtypes = dtypes(
    "int64", "float32", "int32", "bool", "uint8", "int8", "float64", "float16", "bfloat16"
)
integers = st.integers(-6, 9)
floats = st.sampled_from([0.0, 1.0, 0.5, -2.5, 3.0, 0.1, 7.25])
python_numbers = integers | floats | st.booleans()
