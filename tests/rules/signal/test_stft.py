from hypothesis import strategies as st

from symshape.testing import dtypes
from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands, inferred, tensor

HOPS = st.sampled_from([1, 2, 3, 1, 2, 4, 0])
LENGTHS = st.sampled_from([7, 8, 9, 12, 4, 3, 1, 0])


@checks("onnx.STFT")
def test_onnx_stft(draw, op):
    new = Operands(draw)
    window = new.maybe("frame")
    return dict(
        signal=new("b", draw(LENGTHS), *draw(st.sampled_from([(), (1,), (2,)]))),
        frame_step=draw(HOPS),
        window=window,
        frame_length=new["frame"] if window is None or draw(st.booleans()) else None,
        onesided=draw(st.booleans()),
    )


# Paddle's CPU kernel fails on every two-sided transform, as it mixes up two element types.
@checks("paddle.stft", excused=lambda given: not given["onesided"])
def test_paddle_stft(draw, op):
    new, kind = Operands(draw, least=1), draw(dtypes("float32", "float64"))
    return dict(
        x=new("b", draw(LENGTHS), dtype=kind),
        window=new("frame", dtype=kind),
        n_fft=new["frame"],
        hop_length=draw(HOPS),
        normalized=False,
        onesided=draw(st.booleans()),
    )


@checks("paddle.frame")
def test_frame(draw, op):
    new, axis = Operands(draw), draw(st.sampled_from([0, -1]))
    names = [draw(LENGTHS), *new.batch()][:: axis or 1]
    return dict(x=new(*names), frame_length=new["frame"], hop_length=draw(HOPS), axis=axis)


@checks("paddle.overlap_add")
def test_overlap_add(draw, op):
    new, axis = Operands(draw), draw(st.sampled_from([0, -1]))
    names = ["count", "frame", *new.batch()][:: axis or 1]
    return dict(x=new(*names), hop_length=draw(HOPS), axis=axis)


def test_the_frames_of_a_signal():
    step = tensor(dtype="int64", data=[160])
    found = inferred("onnx.STFT", tensor("b", "n", 1), step, tensor(400))
    assert found == (["float32[b, (n - 240)//160, 201, 2]"], ["n >= 400"])
