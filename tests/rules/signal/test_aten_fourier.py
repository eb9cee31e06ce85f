from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.aten_layers import (
    counts,
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely

_KINDS = "fft", "ifft", "rfft", "ihfft", "irfft", "hfft"


def _signal(draw, is_real, rank=(1, 3)):
    types = ["float32", "float64"] if is_real else ["complex64", "complex128"]
    return ones(*draw(sizes_of(rank)), dtype=draw(dtypes(*types)))


def _some_axes(rank):
    return st.lists(st.integers(0, rank - 1), min_size=1, max_size=rank, unique=True)


@checks(*[f"aten.fft_{kind}" for kind in _KINDS])
def test_one_axis(draw, op):
    x = _signal(draw, op.name[9:] in ("rfft", "ihfft") or draw(flags))
    return dict(self=x, n=perhaps(draw, draw(counts)), dim=draw(axes(x.ndim)))


@checks(*[f"aten.fft_{kind}{ending}" for kind in _KINDS for ending in "2n"])
def test_several_axes(draw, op):
    x = _signal(draw, op.name[9:-1] in ("rfft", "ihfft") or draw(flags), (2, 3))
    dim = perhaps(draw, draw(_some_axes(x.ndim)))
    lengths = [-1 if draw(rarely) else draw(counts) for _ in dim or range(2)]
    return dict(self=x, s=perhaps(draw, lengths), dim=dim)


@checks(*named("_fft_c2c _fft_r2c _fft_c2r"))
def test_kernel(draw, op):
    x = _signal(draw, op.name.endswith("r2c"))
    dim = draw(_some_axes(x.ndim))
    return taking(
        op,
        self=x,
        dim=dim,
        normalization=0,
        forward=True,
        onesided=draw(flags),
        last_dim_size=max(2 * x.shape[dim[-1]] - 1 - draw(flags), 1),
    )


@checks("aten.fft_fftshift", "aten.fft_ifftshift")
def test_shift(draw, op):
    x = draw(tensors(rank=(1, 3)))
    return dict(self=x, dim=perhaps(draw, draw(_some_axes(x.ndim))))


@checks("aten.fft_fftfreq", "aten.fft_rfftfreq")
def test_frequencies(draw, op):
    return dict(n=draw(st.integers(0, 5)), dtype=perhaps(draw, "float64"))
