from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.linalg.operands import Operands


@checks("paddle.bce_loss_grad")
def test_bce_loss_grad(draw, op):
    new = Operands(draw, misses=False)
    shape = new.batch()
    return dict(input=new(*shape), label=new(*shape), out_grad=new(*shape))


def is_no_gradient_of_the_product(arguments):
    """Paddle checks no shape here, and fails only if it happens to run out of elements."""
    y = arguments["y"].swapaxes(-1, -2) if arguments["transpose_y"] else arguments["y"]
    try:
        return (arguments["x"] @ y).shape != arguments["out_grad"].shape
    except ValueError:
        return True


def mixes_ranks_of_batches(arguments):
    """This is valid, and Paddle's CPU kernel fails on some of it."""
    return arguments["x"].ndim > arguments["y"].ndim > 2


@checks(
    "paddle.matmul_grad",
    excused=lambda a: is_no_gradient_of_the_product(a) or mixes_ranks_of_batches(a),
)
def test_matmul_grad(draw, op):
    new, flip = Operands(draw, misses=False), draw(st.booleans())
    batch = new.batch()
    return dict(
        x=new(*batch, *"mk"),
        y=new(*batch[draw(st.integers(0, 2)) :], *("nk" if flip else "kn")),
        out_grad=new(*batch, *"mn"),
        transpose_y=flip,
    )


@checks("paddle.group_norm_grad")
def test_group_norm_grad(draw, op):
    new, groups = Operands(draw, least=1, misses=False), draw(st.integers(1, 2))
    x = new("n", channels := groups * new["c"], *"hw")
    return dict(
        x=x,
        scale=new.maybe(channels),
        bias=new.maybe(channels),
        y=x,
        mean=new("n", groups),
        variance=new("n", groups),
        y_grad=x,
        epsilon=0.5,
        groups=groups,
        data_format="NCHW",
    )
