from hypothesis import strategies as st

from tests.rules.fused.cases import one_of, sizes
from tests.rules.fused.declared import Case, against_declared
from tests.rules.harness import checks, checks_with_defaults, ones
from tests.rules.sequence.ragged import kernel

test_arithmetic = checks_with_defaults(
    *[f"paddle.fused_elementwise_{name}" for name in ("add", "div", "mul", "sub")],
    axis=-1,
    fused_unsqueeze2_axes=[],
    excused=lambda a: a["axis"] != -1,  # the kernel then aligns the operands in its own way
)


def activated(name):
    """Paddle checks the smaller operand only in some of its loops."""

    def is_no_part(given):
        small, large = sorted([given["x"].shape, given["y"].shape], key=len)
        return 0 in large or large[len(large) - len(small) :] != small

    @checks(name, oracle=kernel(name), excused=is_no_part)
    def test(draw, op):
        shape = sizes(draw, one_of(draw, 1, 2, 3), least=1)
        x, y = draw(st.permutations([ones(*shape), ones(*shape[one_of(draw, 0, -1) :])]))
        functors = draw(st.permutations(["relu", "elementwise_add"]))
        return dict(x=x, y=y, functor_list=functors, save_intermediate_out=draw(st.booleans()))

    return test


test_activation = activated("paddle.fused_elemwise_activation")
test_add_activation = activated("paddle.fused_elemwise_add_activation")

test_declared = against_declared(
    {
        "fusion_transpose_flatten_concat": Case(
            dict(x=[(2, 3, 4), (2, 5, 4)], trans_axis=[0, 2, 1], flatten_axis=1, concat_axis=1),
            dict(trans_axis=[1, 2, 0], flatten_axis=2, concat_axis=0),
            refused=[dict(concat_axis=0), dict(trans_axis=[1, 0])],
        )
    }
)
