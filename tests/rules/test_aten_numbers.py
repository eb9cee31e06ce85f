"""What ATen's ops require of a number that is computed at run time.

The engine itself catches a bad constant, so the rules' own tests would miss these requirements.
"""

import pytest

from infer_rules.core.registry import find_rule
from tests.rules.harness import needs_torch, ones, refuses_at_run_time

pytestmark = needs_torch

WINDOWS = """
    bartlett_window bartlett_window.periodic blackman_window blackman_window.periodic hann_window
    hann_window.periodic hamming_window hamming_window.periodic hamming_window.periodic_alpha
    hamming_window.periodic_alpha_beta kaiser_window kaiser_window.periodic kaiser_window.beta"""
FILLS = """
    empty.memory_format full ones zeros new_empty new_full new_ones new_zeros rand rand.generator
    randn randn.generator normal.float_float"""
ENDS = {
    "": dict(start=0, end=1),
    ".Scalar_Tensor": dict(start=0, end=ones()),
    ".Tensor_Scalar": dict(start=ones(), end=1),
    ".Tensor_Tensor": dict(start=ones(), end=ones()),
}
REDUCTIONS = """
    logsumexp mean.dim nanmean nansum sum.dim_IntList std.correction std.dim std_mean.correction
    std_mean.dim var.correction var.dim var_mean.correction var_mean.dim"""
DIVISIONS = """
    div.Scalar_mode div_.Scalar_mode divide.Scalar_mode divide_.Scalar_mode floor_divide.Scalar
    floor_divide_.Scalar fmod.Scalar fmod_.Scalar remainder.Scalar remainder_.Scalar"""
INTEGERS, COMPLEX = ones(2, dtype="int64"), ones(2, 3, dtype="complex64")

# The ops, and a bad number among their other arguments.
CASES = [
    (WINDOWS, dict(window_length=-1, periodic=True, alpha=0.5, beta=0.5)),
    (FILLS, dict(size=[2, -1], self=ones(2), fill_value=1, mean=0.0, std=1.0)),
    ("eye eye.m randperm randperm.generator fft_fftfreq", dict(n=-1, m=2)),
    ("fft_rfftfreq", dict(n=-4)),
    *[(f"linspace{kind} logspace{kind}", dict(steps=-1, **ends)) for kind, ends in ENDS.items()],
    ("nonzero_static", dict(self=ones(2), size=-1)),
    ("fft_fft fft_ifft fft_hfft fft_irfft", dict(self=COMPLEX, n=0)),
    ("fft_fft2 fft_ifft2 fft_hfft2 fft_irfft2", dict(self=COMPLEX, s=[2, 0])),
    ("fft_fftn fft_ifftn fft_hfftn fft_irfftn", dict(self=COMPLEX, s=[2, 0])),
    (REDUCTIONS, dict(self=ones(2, 3), dim=[0, -2])),
    (DIVISIONS, dict(self=INTEGERS, other=0, rounding_mode="floor")),
    ("pow.Tensor_Scalar pow_.Scalar", dict(self=INTEGERS, exponent=-1)),
    ("slice.Tensor slice_copy.Tensor", dict(self=ones(4), start=0, end=2, step=-1)),
]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [pytest.param(f"aten.{op}", given, id=op) for ops, given in CASES for op in ops.split()],
)
def test_a_number_that_pytorch_refuses_breaks_a_requirement(name, arguments):
    taken = find_rule(name).info.index
    refuses_at_run_time(name, **{key: x for key, x in arguments.items() if key in taken})
