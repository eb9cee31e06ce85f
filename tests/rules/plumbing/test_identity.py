import pytest
from hypothesis import strategies as st

from infer_rules import DType, ModelError, Null, ShapeError, TensorList, Unknown
from infer_rules.core.call import Call
from symshape.testing import dtypes, tensors
from tests.rules.alone import runs_alone
from tests.rules.elementwise.drawing import m, n, run, scalar, vector
from tests.rules.fused.declared import Case, against_declared
from tests.rules.harness import checks, checks_with_defaults, documented, ones

test_copies = checks_with_defaults(
    *[f"paddle.{name}" for name in ("assign", "memcpy", "memcpy_d2h", "memcpy_h2d")],
    *[f"paddle.{name}" for name in ("npu_identity", "share_data", "print", "check_numerics")],
    *[f"paddle.{verb}_check_model_nan_inf" for verb in ("enable", "disable")],
    excused=lambda given: given.get("dst_place_type"),  # other places are on other devices
    dst_place_type=0,
    check_nan_inf_level=0,
    flag=0,
    first_n=0,
)


@checks("onnx.Identity")
def test_identity(draw, op):
    x = tensors(dtype=draw(dtypes()))
    return dict(x=draw(x | st.lists(x, min_size=1, max_size=2) if op.version >= 14 else x))


@checks("paddle.assign_out")
def test_assign_out(draw, op):
    return dict(x=draw(tensors()), output=draw(tensors()))


MARKS = ["copy_to", "shadow_feed", "sync_calc_stream", "sync_comm_stream", "fetch", "nop"]


@documented(*[f"paddle.{name}" for name in (*MARKS, "depend")])
def test_marks_for_the_executor_hand_on_their_operand():
    x = vector(n, 3)
    for name in MARKS:
        assert run(f"paddle.{name}", x) == x
    assert run("paddle.depend", x, TensorList([scalar(m)])) == x


test_shadow_feeds = runs_alone(
    {
        "shadow_feed": [dict(x=ones(2, 3), dst_place_type=0)],
        "shadow_feed_tensors": [dict(x=[ones(2, 3), ones(4)], dst_place_type=0)],
    }
)


@documented("paddle.memcpy_d2h_multi_io")
def test_copies_of_lists():
    packed = TensorList([vector(n), scalar(m)])
    assert run("paddle.memcpy_d2h_multi_io", packed) == packed
    assert run("paddle.shadow_feed_tensors", packed) == packed


@documented("builtin.shadow_output", "builtin.set_parameter")
def test_sinks_have_no_result():
    for name in "builtin.shadow_output", "builtin.set_parameter":
        assert Call(name, {}, 0).apply([scalar(n)]).results == ()


@documented("builtin.combine", "builtin.split", "builtin.slice")
def test_lists_unpack_to_what_was_packed():
    items = (vector(n, 2), Unknown("why"), scalar(m))
    packed = run("builtin.combine", *items)
    assert Call("builtin.split", {}, 3).apply([packed]).results == items
    assert run("builtin.slice", packed, index=2) == items[2]
    assert run("builtin.combine") == TensorList([])
    with pytest.raises(ModelError, match="no item 3"):
        run("builtin.slice", packed, index=3)


def test_a_list_may_have_a_gap_but_no_inner_list():
    packed = run("builtin.combine", vector(n), None)
    assert packed == TensorList([vector(n), Null()])
    with pytest.raises(ModelError, match="another list"):
        run("builtin.combine", packed, packed)


def test_an_assertion_on_sizes_is_a_requirement():
    call = Call("paddle.assert", {}, 0)
    (statement,) = call.apply([run("paddle.less_than", scalar(n), scalar(512))]).statements
    assert (statement.condition, statement.assumed) == (n <= 511, False)
    with pytest.raises(ShapeError, match="assertion"):
        call.apply([scalar(0, DType.BOOL)])


MARK = Case(dict(xs=[(2, 3)]))
test_declared = against_declared({"ap_trivial_fusion_begin": MARK, "ap_trivial_fusion_end": MARK})
