from hypothesis import strategies as st

from symshape.testing import dtypes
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

_WINDOWS = [f"{kind}_window" for kind in ("bartlett", "blackman", "hamming", "hann", "kaiser")]
_EITHER = st.sampled_from([None, True, False])


@checks(
    *[f"aten.{name}{overload}" for name in _WINDOWS for overload in ("", ".periodic")],
    *named("hamming_window.periodic_alpha hamming_window.periodic_alpha_beta kaiser_window.beta"),
)
def test_window(draw, op):
    length, dtype = draw(st.integers(0, 3)), perhaps(draw, "float64")
    return taking(op, window_length=length, periodic=True, alpha=0.5, beta=0.5, dtype=dtype)


def _frames(draw):
    n_fft = draw(st.integers(2, 8))
    width = n_fft - draw(st.integers(0, 1))
    return dict(
        n_fft=n_fft,
        hop_length=None if draw(rarely) else draw(st.integers(1, width)),
        win_length=None if width == n_fft else width,
        window=perhaps(draw, ones(width)),
        center=draw(flags),
        onesided=draw(_EITHER),
    )


@checks("aten.stft", "aten.stft.center")
def test_stft(draw, op):
    dtype = draw(dtypes("float32", "float64", "complex64"))
    return taking(
        op,
        self=ones(*draw(sizes_of((0, 1))), draw(st.integers(4, 14)), dtype=dtype),
        **_frames(draw),
        pad_mode=draw(st.sampled_from(["reflect", "constant", "circular"])),
        return_complex=draw(flags),
        align_to_window=perhaps(draw, draw(flags)),
    )


@checks("aten.istft")
def test_istft(draw, op):
    frames = _frames(draw) | dict(win_length=None, window=None)
    bins = frames["n_fft"] if frames["onesided"] is False else frames["n_fft"] // 2 + 1
    return dict(
        self=ones(*draw(sizes_of((0, 1))), bins, draw(counts), dtype="complex64"),
        **frames,
        length=perhaps(draw, draw(st.integers(1, 12))),
        return_complex=draw(rarely),
    )
