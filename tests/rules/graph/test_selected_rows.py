"""An array cannot stand for selected rows, so these ops are held to their documented shapes."""

from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from tests.rules.harness import documented

ROWS = Tensor([4, 2], DType.FLOAT32)


@documented("paddle.merge_selected_rows")
def test_merging_leaves_between_one_and_all_rows():
    rows, width = Call("paddle.merge_selected_rows", {}).apply([ROWS]).results[0].shape
    assert (rows.lo, rows.hi, width) == (1, 4, 2)


@documented("paddle.get_tensor_from_selected_rows")
def test_the_dense_tensor_is_the_stored_rows():
    assert Call("paddle.get_tensor_from_selected_rows", {}).apply([ROWS]).results == (ROWS,)
