"""Frames of a signal: cutting them, transforming them, and adding them up again."""

from constraints import Dim, eq
from infer_rules import Context, ModelError, Tensor, onnx, paddle
from infer_rules.linalg.element_types import complex_of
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
