"""Nearly every op on dense tensors has a rule, and a rule meets its kernel wherever it can."""

import re
from importlib.util import find_spec
from pathlib import Path

from infer_rules.core.registry import all_rules, find_rule
from symshape.formats.paddle.runtime import PADDLE
from tests.rules.harness import import_all_tests, needs_paddle
from tests.rules.ops_page import RUN, kind_of_check

FOLDER = "include/paddle/fluid/pir/dialect/operator/ir"
HEADERS = "pd_op.h", "manual_op.h", "control_flow_op.h"
LEAST_SHARE = 0.95

# The ops that have a kernel for the CPU and no run, by the reason.
NOT_RUN = {
    "the kernel only raises an error": (
        "all_to_all assign_pos batch_fc c_concat c_identity c_softmax_with_cross_entropy c_split"
        " correlation cudnn_lstm decode_jpeg fused_seqpool_cvm fused_seqpool_cvm_grad"
        " fused_softmax_mask_upper_triangle limit_by_capacity margin_cross_entropy number_count"
        " prune_gate_by_capacity random_routing rank_attention"
    ),
    "it needs a group of processes": (
        "all_gather all_reduce barrier broadcast c_scatter global_gather global_scatter"
        " mp_allreduce_sum partial_allgather partial_recv partial_send recv_v2 reduce"
        " reduce_scatter send_v2"
    ),
    "it needs AVX-512": "fused_bias_residual_layernorm fused_rms_norm_quant self_dp_attention",
    "it fails in a program of one op": (
        "depend dgc_momentum nop pyramid_hash_grad sgd_sparse_param_sparse_grad"
        " sparse_weight_embedding"
    ),
    "no oracle can give it its arguments": (
        "add_n_array assign_value beam_search_decode fetch memcpy_d2h_multi_io"
    ),
}


def dense_ops():
    """An in-place variant counts as its plain op. Ops on sparse tensors or rows do not count."""
    folder = Path(find_spec("paddle").origin).parent / FOLDER
    text = "".join((folder / header).read_text() for header in HEADERS)
    names = {name.removesuffix("_") for name in re.findall(r'return "pd_op\.(\w+)"', text)}
    return {name for name in names if not name.endswith(("_sp", "_sr"))}


@needs_paddle
def test_nearly_every_dense_op_has_a_rule():
    ops = dense_ops()
    missing = sorted(name for name in ops if find_rule(f"paddle.{name}") is None)
    assert len(ops) > 1000
    assert len(missing) <= (1 - LEAST_SHARE) * len(ops), missing


@needs_paddle
def test_an_op_with_a_cpu_kernel_is_run_unless_there_is_a_reason():
    import_all_tests()
    rules = [rule for rule in all_rules() if rule.name.startswith("paddle.")]
    not_run = {rule.name.removeprefix("paddle.") for rule in rules if kind_of_check(rule) != RUN}
    with_kernel = PADDLE.call("tests.rules.training.backward_runner:cpu_kernels")
    assert not_run & with_kernel == set(" ".join(NOT_RUN.values()).split())
