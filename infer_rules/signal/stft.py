"""Frames of a signal: cutting them, transforming them, and adding them up again."""

from math import prod

from constraints import Dim, eq
from infer_rules import Context, ModelError, Tensor, Trait, aten, onnx, paddle
from infer_rules.core.operands import require_shape
from infer_rules.elementwise.promotion import result_type
from infer_rules.layout.pad import aten_pad
from infer_rules.linalg.element_types import complex_of, real_of
from infer_rules.signal.fourier import bin_count


def _frame_count(ctx: Context, length: Dim, frame: Dim, hop: Dim) -> Dim:
    ctx.require(hop >= 1, "the step between frames is positive")
    ctx.require(frame >= 0, "the frame length is not negative")
    ctx.require(length >= frame, "the signal is at least one frame long")
    return (length - frame) // hop + 1


def _is_first(axis: int) -> bool:
    if axis not in (0, -1):
        raise ModelError(f"axis must be 0 or -1, not {axis}")
    return axis == 0


@paddle("frame", "(Tensor x, int frame_length, int hop_length, int axis = -1)", macs=0)
def paddle_frame(ctx: Context, x: Tensor, frame_length: int, hop_length: int, axis: int) -> Tensor:
    first = _is_first(axis)
    count = _frame_count(ctx, x.ranked_at_least(1)[axis], frame_length, hop_length)
    if first:
        return Tensor((count, frame_length, *x.shape[1:]), x.dtype)
    return Tensor((*x.shape[:-1], frame_length, count), x.dtype)


@paddle("overlap_add", "(Tensor x, int hop_length, int axis = -1)", macs=0)
def paddle_overlap_add(ctx: Context, x: Tensor, hop_length: int, axis: int) -> Tensor:
    shape, first = x.ranked_at_least(2), _is_first(axis)
    count, frame = shape[:2] if first else (shape[-1], shape[-2])
    ctx.require(hop_length >= 1, "the step between frames is positive")
    ctx.require(frame >= hop_length, "the frames leave no gaps")
    length = (count - 1) * hop_length + frame
    return Tensor((length, *shape[2:]) if first else (*shape[:-2], length), x.dtype)


@paddle(
    "stft", "(Tensor x, Tensor window, int n_fft, int hop_length, bool normalized, bool onesided)"
)
def paddle_stft(
    ctx: Context, x: Tensor, window: Tensor, n_fft: int, hop_length: int, onesided: bool
) -> Tensor:
    batch, length = x.ranked(2)
    ctx.require_equal(window.ranked(1)[0], n_fft, "the window is one frame long")
    count = _frame_count(ctx, length, n_fft, hop_length)
    return Tensor((batch, bin_count(n_fft, onesided), count), complex_of(x.dtype))


@onnx(
    "STFT",
    "(Tensor signal, Scalar(int) frame_step, Tensor window = none, Scalar(int) frame_length = none,"
    " bool onesided = true)",
    since=17,
)
def onnx_stft(
    ctx: Context,
    signal: Tensor,
    frame_step: Dim,
    window: Tensor | None,
    frame_length: Dim | None,
    onesided: bool,
) -> Tensor:
    batch, length, *parts = signal.ranked(2, 3)  # onnxruntime takes rank 2 as a real signal
    for count in parts:
        ctx.require(eq(count, 1) | eq(count, 2), "the last axis holds a real or a complex number")
    if window is None:
        frame = length if frame_length is None else frame_length
    else:
        frame = window.ranked_at_least(1)[0]
        if frame_length is not None:
            frame = ctx.require_equal(frame, frame_length, "the window is one frame long")
    count = _frame_count(ctx, length, frame, frame_step)
    return Tensor((batch, count, bin_count(frame, onesided), 2), signal.dtype)


_FRAMES = (
    "Tensor self, Scalar(int) n_fft, Scalar(int) hop_length = none, Scalar(int) win_length = none,"
    " Tensor window = none"
)
_SPECTRUM = (
    "bool normalized = false, bool onesided = none, bool return_complex = none,"
    " bool align_to_window = none"
)


def _hop_and_width(
    ctx: Context, n_fft: Dim, hop_length: Dim | None, win_length: Dim | None, window: Tensor | None
) -> tuple[Dim, Dim]:
    width = n_fft if win_length is None else win_length
    ctx.require((width >= 1) & (width <= n_fft), "the window is not empty, and fits a frame")
    require_shape(ctx, window, (width,), "the window has win_length weights")
    return n_fft // 4 if hop_length is None else hop_length, width


@aten("stft", f"({_FRAMES}, {_SPECTRUM})", traits=Trait.PURE)
@aten(
    "stft.center",
    f'({_FRAMES}, bool center = true, str pad_mode = "reflect", {_SPECTRUM})',
    traits=Trait.PURE,
)
def aten_stft(
    ctx: Context,
    self: Tensor,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    onesided: bool | None,
    return_complex: bool | None,
    align_to_window: bool | None,
    center: bool = False,
    pad_mode: str = "",
) -> Tensor:
    *batch, length = self.ranked(1, 2)
    hop, width = _hop_and_width(ctx, n_fft, hop_length, win_length, window)
    is_complex = self.dtype.is_complex or bool(window and window.dtype.is_complex)
    ctx.require(not (onesided and is_complex), "a one-sided spectrum is that of a real signal")
    ctx.require(return_complex is not None or is_complex, "return_complex is given")
    ctx.require(not center or align_to_window is None, "centred frames are not aligned too")
    if center:
        signals = Tensor((1, prod(batch), length), self.dtype)
        length = aten_pad(ctx, signals, (n_fft // 2,) * 2, pad_mode, None).shape[-1]
    for size in batch:
        ctx.require(size >= 1, "there is a signal")
    count = _frame_count(ctx, length, n_fft, hop)
    if align_to_window:  # the signal is padded, so that each window starts at a step
        count = _frame_count(ctx, length, width, hop)
        padded = length + (n_fft - width) // 2 * 2
        ctx.require((count - 1) * hop + n_fft <= padded, "the last frame fits the padded signal")
    shape = (*batch, bin_count(n_fft, not is_complex if onesided is None else onesided), count)
    dtype = complex_of(result_type(*filter(None, (self, window))))
    return Tensor((*shape, 2), real_of(dtype)) if return_complex is False else Tensor(shape, dtype)


@aten(
    "istft",
    f"({_FRAMES}, bool center = true, bool normalized = false, bool onesided = none,"
    " Scalar(int) length = none, bool return_complex = false)",
)
def aten_istft(
    ctx: Context,
    self: Tensor,
    n_fft: Dim,
    hop_length: Dim | None,
    win_length: Dim | None,
    window: Tensor | None,
    center: bool,
    onesided: bool | None,
    length: Dim | None,
    return_complex: bool,
) -> Tensor:
    *batch, bins, count = self.ranked(2, 3)
    for size in self.shape:
        ctx.require(size >= 1, "the spectrogram is not empty")
    hop, width = _hop_and_width(ctx, n_fft, hop_length, win_length, window)
    ctx.require((hop >= 1) & (hop <= width), "the frames move on, and leave no gaps")
    is_half = not return_complex and onesided is not False and eq(bins, bin_count(n_fft, True))
    is_whole = not onesided and eq(bins, n_fft)
    ctx.require(is_half | is_whole, "the spectrum has the bins of a frame")
    whole = n_fft + hop * (count - 1)
    if length is None:
        length = whole - n_fft // 2 * 2 * center
    ctx.require(length >= 1, "the signal is not empty")
    dtype = result_type(*filter(None, (self, window)))
    return Tensor((*batch, length), dtype if return_complex else real_of(dtype))
