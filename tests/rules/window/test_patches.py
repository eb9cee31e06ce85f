from symshape.testing import NOTHING, check_rule
from tests.rules.fused.cases import sizes
from tests.rules.fused.declared import Case, against_declared
from tests.rules.harness import agrees_with, checks, ones, refuses
from tests.rules.sequence.ragged import kernel

IMAGE = (2, 3, 11, 14)


@checks(
    "paddle.im2sequence",
    oracle=kernel("paddle.im2sequence"),
    excused=lambda a: not a["x"].size,  # the kernel slices and divides by these sizes
)
def test_im2sequence(draw, op):
    x = ones(*sizes(draw, 2, least=1), *sizes(draw, 2, least=5, most=7))
    window = dict(kernels=sizes(draw, 2, least=2), strides=sizes(draw, 2, least=2))
    return dict(window, x=x, paddings=sizes(draw, 4, least=1))


def test_a_kernel_far_larger_than_the_image_is_refused():
    refuses("paddle.im2sequence", dict(x=ones(1, 3, 4, 4), kernels=[4, 4]), x=ones(1, 3, 2, 2))


def test_real_sizes_decide_the_patches_of_a_batch():
    given = dict(x=ones(2, 3, 4, 4), y=ones(2, 2), kernels=[2, 2])
    assert agrees_with(ones(9, 12), "paddle.im2sequence", **given | dict(x=ones(1, 3, 4, 4)))
    assert check_rule("paddle.im2sequence", lambda **_: ones(5, 12), NOTHING, **given).compared


test_declared = against_declared(
    {
        "correlation": Case(
            dict(
                input1=IMAGE,
                input2=IMAGE,
                pad_size=4,
                kernel_size=3,
                max_displacement=5,
                stride1=2,
                stride2=2,
            ),
            refused=[dict(input1=(2, 3, 1, 14))],
        ),
        "max_pool2d_v2": Case(
            dict(x=IMAGE, kernel_size=[3, 2], strides=[2, 2], paddings=[1, 0]),
            dict(data_format="NHWC"),
            dict(global_pooling=True),
            refused=[dict(adaptive=True)],
        ),
    }
)
