"""The sliding window: how many places it takes on an axis, in each runtime's arithmetic."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from constraints import Dim, ceildiv, maximum
from infer_rules import Context, ModelError

_T = TypeVar("_T")
Ints = tuple[int, ...]

FITS = "the window fits its padded input"
NEARLY_FITS = "the window overhangs its padded input by less than two strides"


class Window(NamedTuple):
    """A window on one axis, with the padding before and after the input."""

    kernel: Dim
    stride: int = 1
    dilation: int = 1
    before: Dim = 0
    after: Dim = 0

    @property
    def extent(self) -> Dim:
        """The distance that the window covers."""
        return self.dilation * (self.kernel - 1) + 1

    def room(self, size: Dim) -> Dim:
        """How far the window can travel. It is negative where the window does not fit."""
        return size + (self.before + self.after - self.extent)

    def places(self, ctx: Context, size: Dim) -> Dim:
        """The number of places, for an op that refuses a window that does not fit."""
        room = self.room(size)
        ctx.require(room >= 0, FITS)
        return room + 1 if self.stride == 1 else (room + self.stride) // self.stride

    def covered(self, places: Dim) -> Dim:
        """The inverse of `places`: the least size on which the window takes so many."""
        return places * self.stride + (self.extent - self.stride - self.before - self.after)


def truncated_places(ctx: Context, room: Dim, stride: int) -> Dim:
    """`room/stride + 1` as C divides, which lets a window overhang by less than two strides."""
    ctx.require(room > -2 * stride, NEARLY_FITS)
    if isinstance(room, int):
        return (room // stride if room >= 0 else ceildiv(room, stride)) + 1
    if stride == 1:
        return room + 1
    ctx.assume(room >= 0, FITS)
    return (room + stride) // stride


def per_axis(values: Sequence[_T], count: int, name: str) -> Sequence[_T]:
    if len(values) != count:
        raise ModelError(f"{name} needs {count} items, and has {len(values)}")
    return values


def all_positive(values: Sequence[int], count: int, name: str) -> Sequence[int]:
    if min(per_axis(values, count, name), default=1) < 1:
        raise ModelError(f"{name} must be positive, not {list(values)}")
    return values


def require_padding(pads: Sequence[Dim]) -> None:
    if any(isinstance(amount, int) and amount < 0 for amount in pads):
        raise ModelError(f"pads must not be negative, and are {list(pads)}")


def onnx_windows(
    kernel: Sequence[Dim], strides: Sequence[int], dilations: Sequence[int], pads: Sequence[Dim]
) -> list[Window]:
    """ONNX lists the padding before every axis, and then the padding after every axis."""
    count = len(kernel)
    strides = all_positive(strides, count, "strides") if strides else (1,) * count
    dilations = all_positive(dilations, count, "dilations") if dilations else (1,) * count
    pads = per_axis(pads, 2 * count, "pads") if pads else (0,) * (2 * count)
    return list(map(Window, kernel, strides, dilations, pads[:count], pads[count:]))


def is_same_padded(auto_pad: str) -> bool:
    if auto_pad not in ("NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise ModelError(f"auto_pad cannot be {auto_pad[:40]!r}")
    return auto_pad.startswith("SAME")


def paddle_windows(
    kernel: Sequence[Dim],
    strides: Sequence[int],
    dilations: Sequence[int] | None,
    paddings: Sequence[int],
    algorithm: str = "EXPLICIT",
) -> list[Window]:
    """Paddle lists one padding for both ends of each axis, or a pair for each axis."""
    count = len(kernel)
    all_positive(strides, count, "strides")
    if dilations is not None:
        all_positive(dilations, count, "dilations")
    if dilations is None or algorithm == "SAME":  # Paddle drops the dilation to pad
        dilations = (1,) * count
    if algorithm in ("SAME", "VALID"):
        return list(map(Window, kernel, strides, dilations))
    if len(paddings) == count:
        return list(map(Window, kernel, strides, dilations, paddings, paddings))
    per_axis(paddings, 2 * count, "paddings")
    return list(map(Window, kernel, strides, dilations, paddings[::2], paddings[1::2]))


def paddle_places(
    ctx: Context, size: Dim, window: Window, algorithm: str, ceil_mode: bool = False
) -> Dim:
    """With `ceil_mode`, Paddle keeps even a last window that starts in the padding."""
    room, stride = window.room(size), window.stride
    if algorithm == "SAME":
        places = ceildiv(size, stride)
        gapless = (window.kernel >= stride) is True
        if not ceil_mode and not isinstance(size, int):
            ctx.assume(window.kernel >= 1, "the kernel is not empty")
            ctx.assume(gapless or size >= 1, FITS)
            return places
        room = (places - 1) * stride if gapless else maximum((places - 1) * stride, room)
    return truncated_places(ctx, room + (stride - 1) if ceil_mode else room, stride)


def aten_per_axis(values: Sequence[_T], count: int, name: str) -> Sequence[_T]:
    """In PyTorch, one number may stand for all axes."""
    return tuple(values) * count if len(values) == 1 else per_axis(values, count, name)


def aten_windows(
    kernel: Sequence[Dim], stride: Sequence[int], dilation: Sequence[int], padding: Sequence[Dim]
) -> list[Window]:
    count = len(kernel)
    strides = all_positive(aten_per_axis(stride, count, "stride"), count, "stride")
    dilations = all_positive(aten_per_axis(dilation, count, "dilation"), count, "dilation")
    pads = aten_per_axis(padding, count, "padding")
    return list(map(Window, kernel, strides, dilations, pads, pads))
