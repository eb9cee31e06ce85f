"""Weights for a spectrogram: windows over a frame, and the mel filter bank over its bins."""

from constraints import Dim
from infer_rules import Context, DType, Tensor, Trait, aten, onnx
from infer_rules.signal.fourier import bin_count

MACS = 0

_WINDOW = "Scalar(int) size, bool periodic = true, DataType output_datatype = float32"


@onnx("BlackmanWindow", f"({_WINDOW})", since=17)
@onnx("HannWindow", f"({_WINDOW})", since=17)
@onnx("HammingWindow", f"({_WINDOW}, float alpha = 0.54, float beta = 0.46)", since=17)
def onnx_window(ctx: Context, size: Dim, output_datatype: DType | None) -> Tensor:
    ctx.require(size >= 0, "the window's size is not negative")
    return Tensor((size,), output_datatype or DType.FLOAT32)


@onnx(
    "MelWeightMatrix",
    "(Scalar(int) num_mel_bins, Scalar(int) dft_length, Tensor sample_rate,"
    " Tensor lower_edge_hertz, Tensor upper_edge_hertz, DataType output_datatype = float32)",
    since=17,
)
def onnx_mel_weight_matrix(
    ctx: Context, num_mel_bins: Dim, dft_length: Dim, output_datatype: DType | None
) -> Tensor:
    ctx.require(num_mel_bins >= 0, "the number of mel bins is not negative")
    ctx.assume(dft_length >= 0, "dft_length is not negative")
    shape = (bin_count(dft_length, onesided=True), num_mel_bins)
    return Tensor(shape, output_datatype or DType.FLOAT32)


def aten_window(ctx: Context, window_length: Dim, dtype: DType | None) -> Tensor:
    return onnx_window(ctx, window_length, dtype)


# Each list of overloads with its attributes.
_ATEN = {
    "bartlett_window blackman_window hamming_window hann_window kaiser_window": "",
    "bartlett_window.periodic blackman_window.periodic hamming_window.periodic"
    " hann_window.periodic kaiser_window.periodic": "bool periodic, ",
    "hamming_window.periodic_alpha": "bool periodic, float alpha, ",
    "hamming_window.periodic_alpha_beta": "bool periodic, float alpha, float beta, ",
    "kaiser_window.beta": "bool periodic, float beta, ",
}
for _names, _attributes in _ATEN.items():
    _signature = f"(Scalar(int) window_length, {_attributes}DataType dtype = none)"
    aten(_names, _signature, traits=Trait.PURE)(aten_window)
