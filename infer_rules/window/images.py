"""A batch of images with any number of spatial axes, and its channels first or last."""

from collections.abc import Iterable

from constraints import Dim
from infer_rules import Shape, Tensor


def is_channels_last(data_format: str) -> bool:
    return data_format in ("NHWC", "NDHWC")


def parts(shape: Shape, channels_last: bool = False) -> tuple[Dim, Dim, Shape]:
    """The batch, the channels and the spatial sizes."""
    return (shape[0], shape[-1], shape[1:-1]) if channels_last else (shape[0], shape[1], shape[2:])


def image(batch: Dim, channels: Dim, sizes: Iterable[Dim], channels_last: bool = False) -> Shape:
    return (batch, *sizes, channels) if channels_last else (batch, channels, *sizes)


def split_image(x: Tensor, count: int) -> tuple[Shape, Shape]:
    """The channels, with the batch if there is one, and the `count` spatial sizes."""
    shape = x.ranked(count + 1, count + 2)
    return shape[:-count], shape[-count:]
