from tests.rules.fused.cases import inferred, outcome, tensor
from tests.rules.fused.declared import Case, against_declared, bytes_of, halves, ints

GATE = dict(x=(7, 9), gate_logits=(7, 6), corr_bias=(6,), k=2, capacity=5)
UNGATED = [dict(gate_logits=(8, 6)), dict(corr_bias=(5,)), dict(k=7)]
DISPATCH = Case(GATE, dict(use_pad=True), refused=UNGATED)
COMBINE = Case(dict(x=(20, 9), combine_weights=(7, 2), scatter_index=ints(7, 2)))
ROUTES = dict(expert_routemap_topk=ints(7, 8), num_experts=3)
RANGE = dict(k=2, capacity=5, num_experts=9, expert_start_index=1, expert_end_index=4)
PARTIAL = "moe_gate_dispatch_partial_nosoftmaxtopk"

test_declared = against_declared(
    {
        "moe_gate_dispatch": DISPATCH,
        "moe_gate_dispatch_auto": DISPATCH,
        "moe_gate_dispatch_and_quant": Case(
            dict(GATE, x=halves(7, 256)), dict(use_pad=True), refused=[dict(x=halves(7, 200))]
        ),
        "moe_gate_dispatch_permute": Case(
            dict(GATE, world_size=2), refused=[*UNGATED, dict(world_size=4)]
        ),
        PARTIAL: Case(
            dict(RANGE, x=(7, 6), combine_weights=(7, 2), expert_id=ints(7, 2), use_pad=True),
            refused=[dict(combine_weights=(7, 3)), dict(expert_end_index=1)],
            resized=["scatter_index_rev"],
        ),
        "moe_combine": COMBINE,
        "moe_combine_auto": COMBINE,
        "moe_combine_no_weight": Case(
            dict(x=(14, 9), combine_weight=(7, 2), scatter_index=ints(7, 2)),
            refused=[dict(x=(15, 9))],
        ),
        "moe_permute": Case(
            dict(
                ROUTES,
                hidden_states=halves(7, 256),
                expert_prob_topk=(7, 8),
                tokens_per_expert=[1, 5, 2],
                padding_alignment=4,
                do_gather=True,
            ),
            dict(do_gather=False, return_expert_indices=True),
            dict(hidden_states=bytes_of(7, 256), scale=(7, 2), override_buffer_size=64),
            dict(hidden_states=bytes_of(7, 256), scale=ints(7, 1), using_ue8m0_scale=True),
            refused=[dict(tokens_per_expert=[1, 5])],
        ),
        "moe_unpermute": Case(
            dict(
                ROUTES,
                hidden_states_unzipped=halves(16, 256),
                zipped_expertwise_rowmap=ints(7, 3),
                token_prob_unzipped=(16,),
                total_zipped_tokens_num=7,
            )
        ),
        "build_src_rank_and_local_expert_id": Case(
            dict(expert_num_global_tensor=ints(3, dtype="int64"), expert_num_global=[1, 2, 4])
        ),
        "expand_modality_expert_id": Case(dict(expert_id=ints(7, 2))),
        "cal_aux_loss": Case(
            dict(gate_prob=(7, 4), dispatch_mask=ints(4, dtype="int64"), num_experts=4),
            dict(dispatch_mask=ints(7, 4, dtype="int64"), tokens_mask=(7,)),
            refused=[dict(gate_prob=(7, 5)), dict(gate_prob=(3, 4)), dict(tokens_mask=(6,))],
        ),
        "batched_gemm": Case(
            dict(lhs=halves(7, 4), rhs=halves(2, 4, 5), batch_sizes=[3, 4]),
            dict(rhs=halves(2, 5, 4), trans_rhs=True),
            dict(rhs=halves(7, 5), trans_lhs=True),
            refused=[dict(batch_sizes=[3, 3]), dict(batch_sizes=[7]), dict(lhs=halves(7, 5))],
        ),
    }
)


def test_a_range_of_experts_gets_its_capacity_or_its_tokens():
    given = dict(RANGE, x="n, 6", combine_weights="n, 2", expert_id=tensor("n, 2", "int32"))
    padded = inferred(f"paddle.{PARTIAL}", 6, use_pad=True, **given)
    assert (padded[0].shape, padded[3].shape) == ((15, 6), (15,))
    packed = outcome(f"paddle.{PARTIAL}", 6, use_pad=False, **given)
    assert packed.results[0].shape == (packed.fresh[0].symbol, 6)
