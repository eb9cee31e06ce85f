from tests.rules.fused.declared import Case, against_declared, completed
from tests.rules.harness import agrees_with, documented, ones, refuses

X, WEIGHTS, CACHE = (5, 7, 8), (3, 2, 4, 8), (2, 5, 2, 9, 4)
XPU = Case(
    dict(x=X, qkvw=[WEIGHTS], cache_kv=[(2, 9, 5, 2, 4)], trans_qkvw=True),
    dict(qkvw=[(8, 3, 2, 4)], trans_qkvw=False),
    refused=[dict(x=(5, 7, 9)), dict(cache_kv=[CACHE])],
    lists=lambda given: 1,
)

test_declared = against_declared(
    {
        "fused_multi_transformer": Case(
            dict(x=X, qkv_weights=[WEIGHTS], cache_kvs=[CACHE]),
            dict(qkv_weights=[(8, 3, 2, 4)], trans_qkvw=False),
            dict(qkv_weights=[(6, 4, 8)], gqa_group_size=2),
            dict(qkv_weights=[(8, 6, 4)], gqa_group_size=2, trans_qkvw=False),
            refused=[dict(x=(5, 7, 9)), dict(x=(4, 7, 8)), dict(cache_kvs=[(2, 5, 3, 9, 4)])],
            lists=lambda given: 1,
        ),
        "fused_multi_transformer_xpu": XPU,
        "fused_multi_transformer_int8_xpu": XPU,
    }
)


def test_the_caches_keep_their_shapes():
    name = "paddle.fused_multi_transformer"
    given = completed(name, dict(x=X, qkv_weights=[WEIGHTS] * 2, cache_kvs=[CACHE] * 2))
    assert agrees_with(([ones(*CACHE)] * 2, ones(*X)), name, **given)


@documented("paddle.fused_multi_transformer_int8")
def test_fused_multi_transformer_int8():
    name = "paddle.fused_multi_transformer_int8"
    valid = completed(name, dict(x=X, qkv_w=[WEIGHTS], cache_kv=[CACHE]))
    assert agrees_with((None, ones(*X)), name, **valid)
    refuses(name, valid, qkv_w=[ones(3, 2, 3, 8)], cache_kv=None)
    refuses(name, valid, cache_kv=[ones(2, 4, 2, 9, 4)])
    refuses(name, valid, cache_kv=[ones(2, 5, 2, 0, 4)])
