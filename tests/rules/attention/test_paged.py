from tests.rules.fused.cases import inferred, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

PAGES = dict(cumulative_sequence_length="b + 1", past_seqlens="b", block_table="b, m", num_heads=8)
CACHE = "blocks, 256, 2, 16"


@documented("com.microsoft.PagedAttention", "com.microsoft.SparsePagedAttention")
def test_packed_query():
    arguments = dict(query="n, 192", key_cache=CACHE, value_cache=CACHE, kv_num_heads=2, **PAGES)
    expected = [tensor("n, 128"), tensor(CACHE), tensor(CACHE)]
    assert inferred("com.microsoft.PagedAttention", 3, **arguments) == expected
    arguments |= dict(selected_indices="n, 32", selected_counts="n")
    assert inferred("com.microsoft.SparsePagedAttention", 3, **arguments) == expected


def test_latent_values_are_narrower_than_keys():
    found = inferred(
        "com.microsoft.PagedAttention",
        query="n, 8*576",
        key="n, 576",
        key_cache="blocks, 256, 1, 576",
        kv_num_heads=1,
        kv_cache_layout="LATENT",
        v_head_size=512,
        **PAGES,
    )
    assert found == [tensor("n, 8*512")]


STEP = dict(query=(5, 32), key=(5, 16), value=(5, 16), num_heads=4, kv_num_heads=2)
STEP |= dict(key_cache=(3, 16, 2, 8), value_cache=(3, 16, 2, 8), block_table=(2, 1))
STEP |= dict(cumulative_sequence_length=(3,), past_seqlens=(2,))
OUT_OF_STEP = (
    dict(query=(5, 33)),
    dict(key=(4, 16)),
    dict(key_cache=(3, 16, 1, 8), value_cache=(3, 16, 1, 8)),
    dict(value_cache=(4, 16, 2, 8)),
    dict(past_seqlens=(3,)),
    dict(slot_mapping=(4,)),
)

test_refusals = refusals(
    {
        "com.microsoft.PagedAttention": (STEP, *OUT_OF_STEP),
        "com.microsoft.SparsePagedAttention": (
            dict(STEP, selected_indices=(5, 4), selected_counts=(5,)),
            dict(selected_counts=(2,)),
            *OUT_OF_STEP,
        ),
    }
)
