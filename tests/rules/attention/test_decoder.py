import numpy as np

from tests.rules.onnx_oracles import specified

LAYER = dict(query=(3, 2, 8), key=(5, 2, 8), q_weight=(8, 8), kv_weight=(8, 16), bias=(24,))
LAYER |= dict(key_cache=(2, 2, 7, 4), value_cache=(2, 2, 7, 4), num_heads=2)
LAYER |= dict(has_layer_state=np.array(True), has_key_padding_mask=np.array(False))
MISFITS = dict(key=(5, 3, 8)), dict(kv_weight=(8, 8)), dict(bias=(8,)), dict(num_heads=3)


def case(static_kv, use_past, keys, *misfits):
    flags = dict(static_kv=np.array(static_kv), use_past=np.array(use_past))
    return LAYER | flags, ["float32[3, 2, 8]", *[f"float32[2, 2, {keys}, 4]"] * 2], *misfits


test_decoder_attention = specified(
    {
        "com.microsoft.DecoderAttention#first step": case(False, False, 3, *MISFITS),
        "com.microsoft.DecoderAttention#later step": case(False, True, 10, dict(key_cache=None)),
        "com.microsoft.DecoderAttention#encoder": case(True, False, 5),
        "com.microsoft.DecoderAttention#cached": case(True, True, 7, dict(key_cache=(3, 2, 7, 4))),
    }
)
