"""PyTorch's Fourier transforms, which first cut or pad each axis to a wanted length."""

from collections.abc import Sequence

from constraints import Dim, UndecidedError, eq, select
from infer_rules import Context, DType, Shape, Tensor, Trait, aten, axes_of, replaced
from infer_rules.creation.fill import requested
from infer_rules.linalg.element_types import complex_of, real_of
from infer_rules.signal.fourier import bin_count

_NORM = "str norm = none"
_NOT_EMPTY = "each transformed axis has a point"
# By the name of each transform: whether its result is one-sided, and whether its input is.
_KINDS = {
    "fft": (False, False),
    "ifft": (False, False),
    "rfft": (True, False),
    "ihfft": (True, False),
    "irfft": (False, True),
    "hfft": (False, True),
}


def _transformed(
    ctx: Context, x: Tensor, axes: Sequence[int], lengths: Shape, halves: bool, restores: bool
) -> Tensor:
    """A length of -1 stands for that of the input. Only the last axis is ever one-sided."""
    ctx.require(bool(axes) or not (halves or restores), "an axis is transformed")
    shape = list(x.shape)
    for axis, wanted in zip(axes, lengths, strict=True):
        is_last = axis == axes[-1]
        own = 2 * (shape[axis] - 1) if restores and is_last else shape[axis]
        length = select(eq(wanted, -1), own, wanted)
        ctx.require(length >= 1, _NOT_EMPTY)
        shape[axis] = bin_count(length, halves and is_last)
    for size in shape:  # the library behind it may refuse an empty batch
        ctx.assume(size >= 1, "there is a signal")
    if x.dtype.is_float and x.dtype.bits < 32:
        raise UndecidedError("it gives complex numbers of half precision")
    dtype = complex_of(x.dtype)
    return Tensor(shape, real_of(dtype) if restores else dtype)


def _bind(name: str, halves: bool, restores: bool) -> None:
    @aten(
        f"fft_{name}",
        f"(Tensor self, Scalar(int) n = none, int dim = -1, {_NORM})",
        traits=Trait.PURE,
    )
    def aten_on_one_axis(ctx: Context, self: Tensor, n: Dim | None, dim: int) -> Tensor:
        ctx.require(n is None or n >= 1, _NOT_EMPTY)
        axes = axes_of([dim], self.rank)
        return _transformed(ctx, self, axes, (-1 if n is None else n,), halves, restores)

    start = "Tensor self, IntArray s = none"

    @aten(f"fft_{name}2", f"({start}, int[] dim = {{-2, -1}}, {_NORM})", traits=Trait.PURE)
    @aten(f"fft_{name}n", f"({start}, int[] dim = none, {_NORM})", traits=Trait.PURE)
    def aten_on_axes(
        ctx: Context, self: Tensor, s: Shape | None, dim: Sequence[int] | None
    ) -> Tensor:
        if dim is None:
            dim = range(-(self.rank if s is None else len(s)), 0)
        lengths = (-1,) * len(dim) if s is None else s
        ctx.require_equal(len(lengths), len(dim), "each transformed axis has a length")
        return _transformed(ctx, self, axes_of(dim, self.rank), lengths, halves, restores)


for _name, _sides in _KINDS.items():
    _bind(_name, *_sides)


_KERNEL = "Tensor self, int[] dim, int normalization"


@aten("_fft_c2c", f"({_KERNEL}, bool forward)", traits=Trait.PURE)
@aten("_fft_r2c", f"({_KERNEL}, bool onesided)", traits=Trait.PURE)
@aten("_fft_c2r", f"({_KERNEL}, Scalar(int) last_dim_size)", traits=Trait.PURE)
def aten_kernel(
    ctx: Context,
    self: Tensor,
    dim: tuple[int, ...],
    normalization: int,
    onesided: bool = False,
    last_dim_size: Dim | None = None,
) -> Tensor:
    """These trust the ops above to have checked their arguments."""
    is_plain = bool(dim) and set(dim) <= set(range(self.rank)) and len(set(dim)) == len(dim)
    ctx.assume(is_plain, "the axes are distinct, and counted from the front")
    ctx.assume(0 <= normalization <= 2, "the normalization is one of the three")
    for size in self.shape:
        ctx.assume(size >= 1, "there is a signal")
    length = self.shape[dim[-1]]
    if last_dim_size is None:
        shape = replaced(self.shape, dim[-1], bin_count(length, onesided))
        return Tensor(shape, complex_of(self.dtype))
    fits = (last_dim_size >= 1) & eq(bin_count(last_dim_size, onesided=True), length)
    ctx.assume(fits, "the spectrum has the bins of the signal")
    return Tensor(replaced(self.shape, dim[-1], last_dim_size), real_of(self.dtype))


@aten("fft_fftshift fft_ifftshift", "(Tensor self, int[] dim = none)", traits=Trait.PURE, macs=0)
def aten_shift(ctx: Context, self: Tensor, dim: tuple[int, ...] | None) -> Tensor:
    axes = axes_of(range(self.rank) if dim is None else dim, self.rank, repeats=True)
    ctx.require(bool(axes), "an axis is shifted")
    return self.like()


_FREQUENCIES = "(Scalar(int) n, float d = 1.0, DataType dtype = none)"


@aten("fft_fftfreq", _FREQUENCIES, traits=Trait.PURE, macs=0)
def aten_frequencies(ctx: Context, n: Dim, dtype: DType | None) -> Tensor:
    return requested(ctx, (n,), dtype)


@aten("fft_rfftfreq", _FREQUENCIES, traits=Trait.PURE, macs=0)
def aten_one_sided_frequencies(ctx: Context, n: Dim, dtype: DType | None) -> Tensor:
    ctx.assume(n >= 0, "the length is not negative")
    return requested(ctx, (bin_count(n, onesided=True),), dtype)
