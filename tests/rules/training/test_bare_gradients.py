"""Gradient kernels whose forward op has no strategy, or cannot be built into a program."""

import numpy as np
import pytest

from symshape.runtimes.results import Refusal
from tests.rules.harness import agrees, checked_in_programs, needs_paddle, ones
from tests.rules.training.backward import compared_gradients, saved_run
from tests.rules.training.bare_ops import one_op_program


def ids(*shape, dtype="int64"):
    return np.zeros(shape, dtype)


def alike(names, *shape):
    return dict.fromkeys(names.split(), shape)


_ACTIVATED = alike("x y out intermediate_out out_grad", 3, 4) | dict(
    functor_list=["relu_grad", "elementwise_add_grad"], axis=-1, save_intermediate_out=True
)
_EMBEDDED = dict(x=ids(2, 3), weight=(5, 4), out_grad=(2, 3, 4), padding_idx=-1)
EXAMPLES = {
    "add_position_encoding_grad": alike("x out_grad", 3, 4),
    "broadcast_tensors_grad": dict(input=[(1, 4), (3, 1)], out_grad=[(3, 4), (3, 4)]),
    "cvm_grad": dict(x=(1, 5), cvm=(1, 2), out_grad=(1, 3)),
    "fused_elemwise_activation_grad": _ACTIVATED,
    "fused_elemwise_add_activation_grad": _ACTIVATED,
    "embedding_sparse_grad": _EMBEDDED,
    "sparse_weight_embedding_sparse_grad": _EMBEDDED,
    "im2sequence_grad": dict(
        x=(1, 2, 3, 3), out_grad=(4, 8), kernels=[2, 2], strides=[1, 1], paddings=[0] * 4
    ),
    "legacy_matmul_grad": dict(x=(2, 3), y=(3, 4), out_grad=(2, 4), alpha=1.0),
    "lookup_table_grad": dict(w=(5, 4), ids=ids(3, 1), out_grad=(3, 4), padding_idx=-1),
    "lrn_grad": alike("x out mid_out out_grad", 2, 3, 4, 5) | dict(n=3, data_format="NCHW"),
    "match_matrix_tensor_grad": dict(
        x=(2, 4), y=(3, 4), w=(4, 2, 4), tmp=(16, 1), out_grad=(12, 1), dim_t=2
    ),
    "nce_grad": dict(
        input=(3, 4),
        label=ids(3, 1),
        bias=(5, 1),
        weight=(5, 4),
        sample_logits=(3, 3),
        sample_labels=ids(3, 3),
        cost_grad=(3, 1),
        num_total_classes=5,
        num_neg_samples=2,
    ),
    "partial_concat_grad": dict(x=[(3, 4), (3, 4)], out_grad=(3, 4), start_index=1, length=2),
    "partial_sum_grad": dict(x=[(3, 4), (3, 4)], out_grad=(3, 2), start_index=1, length=2),
    "row_conv_grad": dict(x=(5, 4), filter=(2, 4), out_grad=(5, 4)),
    "sequence_conv_grad": dict(
        x=(5, 4), filter=(8, 3), out_grad=(5, 3), context_length=2, context_stride=1
    ),
    "sequence_expand_grad": dict(x=(1, 4), y=(3, 2), out_grad=(3, 4), ref_level=-1),
    "sequence_pool_grad": dict(x=(5, 4), out_grad=(1, 4), pooltype="SUM"),
    "sequence_softmax_grad": alike("x out out_grad", 5, 1),
    "soft_relu_grad": alike("x out out_grad", 3, 4),
    "sparse_weight_embedding_grad": _EMBEDDED,
    "straight_through_estimator_grad": dict(out_grad=(3, 4)),
    "lod_reset_grad": alike("x out_grad", 3, 4),
}


@needs_paddle
@checked_in_programs(*[f"paddle.{name}" for name in EXAMPLES])
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_kernel_gives_the_inferred_shapes(name):
    saved, feeds = one_op_program(name, EXAMPLES[name])
    observed = saved_run(saved, feeds)
    assert not isinstance(observed, Refusal), observed.brief
    if name.endswith("_sparse_grad"):
        observed[-2] = observed[-1]
    assert compared_gradients(saved, observed) == {f"paddle.{name}"}


_X, _WAVE = ones(2, 3), ones(2, 3, dtype="complex64")
# These run only eagerly. Most stand for a plain op, and the others have only a strided kernel.
EAGER = {
    "as_complex_grad": dict(out_grad=_WAVE),
    "as_real_grad": dict(out_grad=ones(3, 2)),
    "as_strided_grad": dict(input=ones(8), out_grad=_X, dims=[2, 3], stride=[3, 1], offset=0),
    "assign_grad": dict(out_grad=_X),
    "cast_grad": dict(x=ones(2, 3, dtype="float64"), out_grad=_X),
    "conj_grad": dict(out_grad=_WAVE),
    "exponential__grad": dict(out_grad=_X),
    "flip_grad": dict(out_grad=_X, axis=[1]),
    "index_select_strided_grad": dict(x=_X, out_grad=ones(2), index=1, axis=1),
    "reverse_grad": dict(out_grad=_X, axis=[1]),
    "sign_grad": dict(out_grad=_X),
    "split_with_num_grad": dict(out_grad=[_X, _X], axis=1),
    "unbind_grad": dict(out_grad=[_X, _X], axis=1),
    "view_dtype_grad": dict(input=_X, out_grad=ones(2, 3, dtype="int32"), dtype="int32"),
    "view_shape_grad": dict(input=_X, out_grad=ones(3, 2), dims=[3, 2]),
}


@needs_paddle
@checked_in_programs(*[f"paddle.{name}" for name in EAGER])
@pytest.mark.parametrize("name", EAGER)
def test_an_eager_call_gives_the_inferred_shapes(name):
    assert agrees(f"paddle.{name}", **EAGER[name])
