"""The bookkeeping that routes tokens to the experts of a mixture."""

from constraints import Dim
from infer_rules import Context, Tensor, paddle, same_shape


@paddle("number_count", "(Tensor numbers, int upper_range)")
def paddle_number_count(ctx: Context, numbers: Tensor, upper_range: int) -> Tensor:
    return Tensor([upper_range], numbers.dtype)


@paddle("assign_pos", "(Tensor x, Tensor cum_count, Scalar(int) eff_num_len)")
def paddle_assign_pos(ctx: Context, cum_count: Tensor, eff_num_len: Dim) -> Tensor:
    ctx.require(eff_num_len >= 0, "the number of routed tokens is not negative")
    return Tensor([eff_num_len], cum_count.dtype)


@paddle("limit_by_capacity", "(Tensor expert_count, Tensor capacity, int n_worker)")
def paddle_limit_by_capacity(ctx: Context, expert_count: Tensor) -> Tensor:
    return expert_count.like()


@paddle(
    "prune_gate_by_capacity",
    "(Tensor gate_idx, Tensor expert_count, int64_t n_expert = 0, int64_t n_worker = 0)"
    " -> Tensor(out_gate_idx)",
)
def paddle_prune_gate_by_capacity(
    ctx: Context, gate_idx: Tensor, expert_count: Tensor, n_expert: int, n_worker: int
) -> Tensor:
    reason = "each expert of each worker has a count"
    ctx.require_equal(expert_count.numel, n_expert * n_worker, reason)
    return gate_idx.like()


@paddle(
    "random_routing", "(Tensor prob, Tensor topk_value, Tensor topk_idx) inplace: (topk_idx -> out)"
)
def paddle_random_routing(
    ctx: Context, prob: Tensor, topk_value: Tensor, topk_idx: Tensor
) -> Tensor:
    chosen, values = topk_idx.ranked_at_least(2)[:2], topk_value.ranked_at_least(2)[:2]
    tokens, _ = same_shape(ctx, chosen, values, "each chosen expert has a value")
    ctx.require_equal(prob.ranked_at_least(1)[0], tokens, "each token has a probability")
    return topk_idx.like()
