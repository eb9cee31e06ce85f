"""The law of gradients on symbols. These tests need no runtime."""

import json
import subprocess
import sys

import numpy as np
import pytest

import symshape
from infer_rules import Null, TensorList, Unknown
from infer_rules.core.call import Call
from infer_rules.training import law
from tests.rules.fused.cases import inferred, outcome, tensor
from tests.rules.harness import documented
from tests.rules.training.bare_ops import described_input, saved_op, saved_program

WINDOW = dict(
    strides=[2, 2],
    paddings=[0, 0],
    padding_algorithm="EXPLICIT",
    dilations=[1, 1],
    groups=1,
    data_format="NCHW",
)


def assumed(name, count=1, **arguments):
    statements = outcome(f"paddle.{name}", count, **arguments).statements
    assert all(statement.assumed for statement in statements)
    return [str(statement.condition) for statement in statements]


def test_a_gradient_is_like_its_primal_and_holds_other_contents():
    y = tensor("1", "float64", [2.0])
    found = inferred("paddle.add_grad", 2, x="n, 4", y=y, out_grad="n, 4")
    assert found == [tensor("n, 4"), tensor("1", "float64")]


def test_an_operand_that_is_left_out_has_no_gradient():
    given = dict(x="n, 4", scale="4", mean="n", variance="n", out_grad="n, 4")
    assert inferred("paddle.layer_norm_grad", 3, **given) == [tensor("n, 4"), tensor("4"), Null()]


def test_a_list_has_a_list_of_gradients():
    pieces = TensorList([tensor("a, 4"), tensor("b, 4")])
    found = Call("paddle.concat_grad", dict(axis=0)).apply([pieces, tensor("c, 4")])
    assert found.results == (pieces,)
    assert [str(statement.condition) for statement in found.statements] == ["c == a + b"]


def test_the_incoming_gradient_is_like_the_forward_result():
    assert assumed("relu_grad", out="n, 4", out_grad="m, 4") == ["m == n"]
    assert assumed("reshape_grad", x="n, 4", out_grad="m") == ["m == 4*n"]
    image = dict(input="n, 3, 9, 9", filter="8, 3, 3, 3")
    assert assumed("conv2d_grad", 2, **image, out_grad="n, 8, h, 4", **WINDOW) == ["h == 4"]


def test_a_kernel_that_breaks_the_law_on_an_empty_tensor_is_assumed_to_meet_none():
    assert assumed("crop_grad", x="n, 4", out_grad="n, 2") == ["n >= 1"]
    assert assumed("sum_grad", x="n, 4", out_grad=tensor("", "float64")) == ["n >= 1"]
    assert assumed("sum_grad", x="n, 4", out_grad=tensor("")) == []


def test_the_gradient_of_singular_values_is_unknown_where_the_kernel_widens_a_batch():
    assert inferred("paddle.svdvals_grad", x="1, 4, 3, 2") == [tensor("1, 4, 3, 2")]
    assert assumed("svdvals_grad", x="4, n, 3, 2") == ["n != 1"]


def test_the_forward_result_is_not_guessed_from_defaults():
    image = dict(input="n, 3, 9, 9", filter="8, 3, 3, 3")
    assert assumed("conv2d_grad", 2, **image, out_grad="n, 8, h, 4") == []
    assert assumed("add_grad", 2, x="n, 3", y="n", out_grad="m, 3", axis=0) == []


def test_a_size_that_depends_on_contents_is_left_alone():
    found = outcome("paddle.masked_select_grad", x="n", mask=tensor("n", "bool"), out_grad="k")
    assert (found.results, found.statements, found.fresh) == ((tensor("n"),), (), ())


def test_an_incoming_gradient_that_cannot_fit_is_named_as_the_cause():
    assert law.MATCHES in outcome("paddle.relu_grad", out="2, 4", out_grad="3, 4").cause


def test_an_unknown_incoming_gradient_hides_nothing():
    operands = [tensor("n, 4"), tensor("4, 2"), Unknown("no rule")]
    assert Call("paddle.matmul_grad", {}, 2).apply(operands).results == tuple(operands[:2])


def test_a_gradient_needs_no_forward_rule():
    alone = law.Law(law.Row("x w out_grad", "x w"), None)
    given = dict(x=tensor("n, 4"), w=tensor("4"), out_grad=tensor("m"))
    assert alone.apply(None, given) == (given["x"], given["w"])


def test_the_second_gradient_of_a_linear_op_is_that_op():
    found = inferred("paddle.transpose_double_grad", grad_x_grad="a, b, c", perm=[2, 0, 1])
    assert found == [tensor("c, a, b")]
    found = inferred("paddle.sum_double_grad", grad_x_grad="a, b", axis=[0], keepdim=False)
    assert found == [tensor("b")]


@documented("paddle.fused_linear_param_grad_add", "paddle.embedding_grad_add_to")
def test_gradients_that_are_added_to_a_running_sum():
    layer = dict(x=tensor("b, s, 4", "bfloat16"), dout=tensor("b, s, 6", "bfloat16"))
    assert inferred("paddle.fused_linear_param_grad_add", 2, **layer) == [
        tensor("4, 6"),
        tensor("6"),
    ]
    table = dict(token_indices=tensor("n", "int64"), main_grad_="9, 4", out_grad="n, 4")
    assert inferred("paddle.embedding_grad_add_to", **table) == [tensor("9, 4")]


def test_the_gradient_of_a_fused_bias_has_one_item_for_each_column():
    product = dict(x="n, 4", y="6, 4", out_grad="n, 6", trans_y=True)
    assert inferred("paddle.fused_gemm_epilogue_grad", 3, **product)[2] == tensor("6")


def product_gradients(operands=(1, 1, 1)):
    """A program in which nobody needs the first gradient of a product."""
    x = np.ones((2, 2), "float32")
    backward = saved_op("1.multiply_grad", {}, operands, {2: x, 3: x})
    backward["O"][0]["TT"] = {"#": "NULL"}
    return saved_program([saved_op("1.data", described_input("x", x), [], {1: x}), backward])


@pytest.mark.parametrize("indent", [None, 2])
def test_a_result_that_the_file_declares_null_is_null(indent):
    saved = json.dumps(json.loads(product_gradients()), indent=indent).encode()
    values = symshape.infer(saved).to_dict()["values"]
    assert (values["%2"], values["%3"]["shape"]) == ({"null": True}, [2, 2])


def test_a_saved_backward_program_is_refused_with_the_cause():
    with pytest.raises(symshape.ModelError, match="keyword arguments"):
        symshape.load(product_gradients([1, 1, -2]))


def test_a_gradient_loads_only_its_own_forward_rule():
    code = """
import sys
from infer_rules.core.registry import find_rule
assert find_rule("paddle.conv2d_grad") and find_rule("paddle.cvm_grad")
assert "infer_rules.window.conv" in sys.modules
assert not {"infer_rules.window.pool", "infer_rules.training.higher_gradients"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
