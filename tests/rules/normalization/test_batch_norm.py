from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import tensors
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented
from tests.rules.layout.drawing import nearly, rarely


def _parameters(draw, shape, *names):
    sizes = nearly(shape) if draw(rarely) else st.just(shape)
    return {name: draw(tensors(sizes)) for name in names}


@checks("paddle.batch_norm", unchecked=("reserve_space",))
def test_paddle_batch_norm(draw, op):
    x, layout = draw(tensors(rank=(2, 5), sizes=(0, 3))), draw(st.sampled_from(["NCHW", "NHWC"]))
    names = ["mean", "variance"] + ["scale", "bias"] * draw(st.booleans())
    return dict(
        _parameters(draw, [x.shape[1 if layout == "NCHW" else -1]], *names),
        x=x,
        is_test=draw(st.booleans()),
        momentum=0.9,
        epsilon=1e-5,
        data_format=layout,
        use_global_stats=draw(st.booleans()),
        trainable_statistics=False,
    )


@documented("paddle.sync_batch_norm")
def test_sync_batch_norm_keeps_the_shape_and_has_statistics_for_each_channel():
    x, each = Tensor((symbol("n"), 2, 2, 3), DType.FLOAT32), Tensor((3,), DType.FLOAT32)
    flags = dict(is_test=False, use_global_stats=False, trainable_statistics=False)
    call = Call("paddle.sync_batch_norm_", dict(flags, data_format="NHWC"), 6)
    assert call.apply([x, each, each, each, each]).results[:5] == (x, each, each, each, each)


@checks("onnx.BatchNormalization")
def test_onnx_batch_normalization(draw, op):
    x, training = draw(tensors(rank=(1, 4))), draw(rarely)
    spatial = op.version >= 9 or training or draw(st.booleans())
    shape = (x.shape[1:2] if spatial else x.shape[1:]) or (1,)
    return dict(
        _parameters(draw, shape, "scale", "B", "mean", "var"),
        X=x,
        spatial=spatial,
        training_mode=training,
        result_count=(3 if op.version >= 14 else 5) if training else 1,
    )


test_refusals = refusals(
    {
        "paddle.sync_batch_norm": [
            dict.fromkeys(["mean", "variance", "scale", "bias"], (3,))
            | dict(x=(2, 3, 4, 4), is_test=True, data_format="NCHW"),
            dict(scale=(4,)),
            dict(bias=(4,)),
            dict(mean=(2,)),
            dict(data_format="NHWC"),
        ]
    }
)
