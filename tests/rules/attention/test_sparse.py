import numpy as np

from constraints import parse_condition
from tests.rules.fused.cases import filled, inferred, maybe, number, one_of, outcome, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.onnx_oracles import run_by, specified

CACHE = "b, 2, 512, 16"
GROUPED = dict(
    query="b, s, 128",
    past_key=CACHE,
    past_value=CACHE,
    total_sequence_length=number("total"),
    num_heads=4,
    kv_num_heads=2,
)
INDEXED = dict(query_norm_weight="16", key_norm_weight="16", cos_cache="9, 8", sin_cache="9, 8")


@documented("com.microsoft.LongformerAttention")
def test_longformer_attention():
    weights = dict(weight="64, 192", bias="192", global_weight="64, 192", global_bias="192")
    masks = dict(mask="b, s", global_flags="b, s")
    name = "com.microsoft.LongformerAttention"
    found = outcome(name, x="b, s, 64", num_heads=4, window=256, **weights, **masks)
    assert found.results == (tensor("b, s, 64"),)
    assert [s.condition for s in found.statements] == [parse_condition("s % 512 == 0")]


@documented("com.microsoft.DynamicSparseAttention")
def test_dynamic_sparse_attention():
    selection = dict(selected_indices="b*s, 32", selected_counts="b*s", seqlens_k="b")
    name = "com.microsoft.DynamicSparseAttention"
    found = inferred(name, 3, output_bf16=True, **GROUPED, **selection)
    assert found == [tensor("b, s, 64", "bfloat16"), tensor(CACHE), tensor(CACHE)]


@documented("com.microsoft.SparseAttentionIndexer")
def test_sparse_attention_indexer():
    name = "com.microsoft.SparseAttentionIndexer"
    arguments = dict(query="b, s, 80", past_key="b, past, 16", compress_ratio=4, **INDEXED)
    found = inferred(name, 2, policy_mode="qsa", token_budget=32, **arguments)
    assert found == [tensor("b, s, 35", "int32"), tensor("b, past + s, 16")]
    found = inferred(
        name, 2, policy_mode="csa", index_topk=6, past_sequence_length="1", **arguments
    )
    assert found == [tensor("b, s, 6", "int32"), tensor("b, past, 16")]


@documented("com.microsoft.PackedSparseAttentionIndexer")
def test_packed_sparse_attention_indexer():
    found = inferred(
        "com.microsoft.PackedSparseAttentionIndexer",
        4,
        query="n, 80",
        cumulative_sequence_lengths="b + 1",
        past_sequence_lengths="b",
        past_key_state="b, 100, 16",
        past_kv_buffer="b, 7, 16",
        past_state_lengths="b, 2",
        policy_mode="qsa",
        compress_ratio=4,
        token_budget=32,
        state_capacity=100,
        **INDEXED,
    )
    assert found[:2] == [tensor("n, 35", "int32"), tensor("n", "int32")]
    assert found[2:] == [tensor("b, 100, 16"), tensor("b, 7, 16")]


@documented("paddle.sparse_attention")
def test_paddle_sparse_attention():
    heads = dict.fromkeys("qkv", "b, 2, s, 8")
    found = inferred("paddle.sparse_attention", 3, offset="b, 2, s + 1", columns="b, 2, n", **heads)
    assert found == [tensor("b, 2, s, 8"), tensor("b, 2, n"), tensor("b, 2, n")]


LAYER = dict(weight=(8, 24), bias=(24,), global_weight=(8, 24), global_bias=(24,), num_heads=2)
STEP = dict(query=(2, 3, 64), past_key=(2, 2, 9, 8), past_value=(2, 2, 9, 8), num_heads=4)
STEP |= dict(kv_num_heads=2, total_sequence_length=3)
OUT_OF_STEP = dict(query=(2, 3, 32)), dict(query=(1, 3, 64)), dict(past_value=(2, 2, 8, 8))
LAYOUT = dict(
    block_row_indices=(1, 2),
    sparse_block_size=16,
    block_col_indices=(1, 1),
    key_total_sequence_lengths=(2,),
)
INDEXER = dict(query_norm_weight=(4,), key_norm_weight=(4,), cos_cache=(9, 2), sin_cache=(9, 2))
INDEXER |= dict(policy_mode="qsa", compress_ratio=4, token_budget=32)
STATE = dict(past_key_state=(2, 9, 4), past_kv_buffer=(2, 7, 4), past_state_lengths=(2, 2))
STATE |= dict(cumulative_sequence_lengths=(3,), past_sequence_lengths=(2,), state_capacity=9)

test_refusals = refusals(
    {
        "paddle.sparse_attention": (
            dict.fromkeys("qkv", (2, 2, 3, 8)) | dict(offset=(2, 2, 4), columns=(2, 2, 5)),
            dict(k=(2, 3, 8)),
        ),
        "com.microsoft.LongformerAttention": (
            dict(x=(2, 4, 8), mask=(2, 4), global_flags=(2, 4), window=2, **LAYER),
            dict(window=3),
            dict(num_heads=3),
            dict(mask=(2, 3)),
        ),
        "com.microsoft.SparseAttention": (
            STEP | LAYOUT,
            dict(total_sequence_length=10),
            dict(do_rotary=True, cos_cache=(2, 4), sin_cache=(2, 4)),
            *OUT_OF_STEP,
        ),
        "com.microsoft.DynamicSparseAttention": (
            dict(STEP, selected_indices=(6, 4), selected_counts=(6,), seqlens_k=(2,)),
            dict(selected_counts=(2,)),
            *OUT_OF_STEP,
        ),
        "com.microsoft.SparseAttentionIndexer": (
            dict(query=(2, 3, 20), past_key=(2, 5, 4), result_count=2, **INDEXER),
            dict(past_key=(3, 5, 4)),
            dict(key_norm_weight=(5,)),
        ),
        "com.microsoft.PackedSparseAttentionIndexer": (
            dict(query=(5, 20), result_count=6, **STATE, **INDEXER),
            dict(state_capacity=8),
            dict(past_state_lengths=(3, 2)),
        ),
    }
)

MERGE = dict(base_indices="int32[3, 6]", base_counts="int32[3]", base_row_indices="int32[5]")
MERGE |= dict(additional_indices="int32[5, 2]", additional_counts="int32[5]")

test_indexer_merge = specified(
    {
        "com.microsoft.PackedSparseAttentionIndexerMerge": (
            dict(MERGE, max_output_entries=8, policy_mode="append_indices"),
            ["int32[5, 8]", "int32[5]", "int32[5]"],
            dict(base_counts="int32[5]"),
            dict(additional_counts="int32[3]"),
            dict(additional_indices="int32[3, 2]"),
        )
    }
)

SPARSE = "com.microsoft.SparseAttention"


def reads_unset_positions(arguments):
    """For no token, or a batch of first ones, the kernel reads positions that it has not set."""
    batch, length, _ = arguments["query"].shape
    return arguments["do_rotary"] and (length == 0 or (batch > 1 and length == 1))


# The kernel runs only if the caller binds each present to the buffer of its past.
@checks(
    SPARSE, oracle=run_by("with_shared_caches", SPARSE, {1: 3, 2: 4}), excused=reads_unset_positions
)
def test_sparse_attention(draw, op):
    batch, length, shared, group = sizes(draw, 4, least=1)
    widths = dict(query=shared * group * 16, key=shared * 16, value=shared * 16)
    if one_of(draw, False, True):
        widths = dict(query=sum(widths.values()))
    angles = maybe(draw, ones(32, 8))
    return {name: ones(batch, length, width) for name, width in widths.items()} | dict(
        past_key=ones(batch, shared, 32, 16),
        past_value=ones(batch, shared, 32, 16),
        block_row_indices=np.int32([[0, 1, 3]]),
        block_col_indices=np.int32([[0, 0, 1]]),
        total_sequence_length=length,
        key_total_sequence_lengths=filled(length, batch),
        cos_cache=angles,
        sin_cache=angles,
        do_rotary=angles is not None,
        num_heads=shared * group,
        kv_num_heads=shared,
        sparse_block_size=16,
    )
