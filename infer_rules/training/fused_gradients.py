"""The gradients of fused and distributed ops. Few of them have a kernel for the CPU."""

from infer_rules.training.law import Row, register

ROWS = {
    "batch_fc": Row("input w bias out_grad", "input w bias"),
    "c_embedding": Row("weight x out_grad", "weight", drops="vocab_size"),
    "c_softmax_with_cross_entropy": Row(
        "softmax label loss_grad", "logits=softmax", writes="softmax"
    ),
    "c_softmax_with_multi_label_cross_entropy": Row(
        "softmax label smooth_weight loss_grad", "logits=softmax"
    ),
    "cal_aux_loss": Row("gate_prob seqlen_float ce l_aux_loss_grad", "gate_prob", drops="clip_min"),
    "cudnn_lstm": Row(
        "x init_h init_c weight_list[] sequence_length out reserve state_out out_grad"
        " last_h_grad last_c_grad",
        "x init_h init_c weight_list",
    ),
    "fast_ln": Row("x scale mean invvar y_grad", "x scale bias=scale"),
    "fast_rms_norm fused_rms_norm_ext rms_norm": Row("x scale invvar y_grad", "x scale"),
    "flash_attn": Row(
        "q k v out softmax_lse seed_offset attn_mask out_grad",
        "q k v",
        drops="return_softmax is_test rng_name",
    ),
    "flash_attn_qkvpacked": Row(
        "qkv out softmax_lse seed_offset attn_mask out_grad",
        "qkv",
        drops="return_softmax is_test rng_name",
    ),
    "flash_attn_unpadded": Row(
        "q k v cu_seqlens_q cu_seqlens_k out softmax_lse seed_offset attn_mask out_grad"
        " max_seqlen_q max_seqlen_k",
        "q k v",
        drops="return_softmax is_test rng_name",
    ),
    "flash_attn_v3": Row(
        "q k v out softmax_lse out_grad", "q k v", drops="num_splits manual_set_pack_gqa pack_gqa_"
    ),
    "flash_attn_v3_varlen": Row(
        "q k v out softmax_lse cu_seqlens_q cu_seqlens_k seqused_q seqused_k out_grad"
        " max_seqlen_q max_seqlen_k",
        "q k v",
        drops="num_splits manual_set_pack_gqa pack_gqa",
    ),
    "flash_attn_varlen_qkvpacked": Row(
        "qkv cu_seqlens_q cu_seqlens_k out softmax_lse seed_offset attn_mask out_grad"
        " max_seqlen_q max_seqlen_k",
        "qkv",
        drops="return_softmax is_test rng_name",
    ),
    "flashmask_attention": Row(
        "q k v startend_row_indices out softmax_lse seed_offset out_grad",
        "q k v",
        drops="return_softmax is_test rng_name",
    ),
    "flashmask_attention_v2": Row(
        "q k v out softmax_lse startend_row_indices block_mask out_grad", "q k v"
    ),
    "fused_attention": Row(
        "out_grad x qkv_weight qkv_bias qkv_bias_out src_mask src_mask_out out_linear_weight"
        " out_linear_bias ln_scale ln_bias ln_scale_2 ln_bias_2 ln_out ln_mean ln_var ln_mean_2"
        " ln_var_2 bias_dropout_residual_out qkv_out transpose_out_2 qk_out qktv_out softmax_out"
        " attn_dropout_mask_out attn_dropout_out fmha_out out_linear_out dropout_mask_out",
        "qkv_bias qkv_bias_out src_mask_out out_linear_bias ln_scale ln_bias ln_scale_2"
        " ln_bias_2 x qkv_weight out_linear_weight ln_out bias_dropout_residual_out qkv_out"
        " qktv_out transpose_out_2 qk_out softmax_out attn_dropout_out fmha_out out_linear_out",
    ),
    "fused_batch_norm_act": Row(
        "x scale bias out saved_mean saved_variance reserve_space out_grad", "x scale bias"
    ),
    "fused_bias_dropout_residual_layer_norm": Row(
        "x residual bias ln_scale ln_bias ln_mean ln_variance bias_dropout_residual_out"
        " dropout_mask_out y_grad",
        "x residual bias ln_scale ln_bias",
    ),
    "fused_bn_add_activation": Row(
        "x scale bias out saved_mean saved_variance reserve_space out_grad", "x z=x scale bias"
    ),
    "fused_dot_product_attention": Row(
        "q k v bias cu_seqlen_q cu_seqlen_kv out softmax_out rng_state out_grad",
        "q k v bias",
        drops="is_training",
    ),
    "fused_dropout_add": Row(
        "seed_offset out_grad", "x=out_grad y=out_grad", adds="Scalar p = none", drops="seed"
    ),
    "fused_elemwise_activation fused_elemwise_add_activation": Row(
        "x y out intermediate_out out_grad", "x y"
    ),
    "fused_feedforward": Row(
        "out_grad x linear1_weight linear1_bias linear2_weight dropout1_mask dropout2_mask"
        " linear1_out dropout1_out dropout2_out ln1_scale ln1_bias ln1_out ln1_mean ln1_variance"
        " ln2_scale ln2_bias ln2_mean ln2_variance linear2_bias",
        "x linear1_weight linear1_bias linear2_weight linear2_bias ln1_scale ln1_bias ln2_scale"
        " ln2_bias",
    ),
    "fused_gate_attention": Row(
        "query key query_weight key_weight value_weight qkv_weight nonbatched_bias src_mask"
        " gate_weight gate_bias out_linear_weight out_linear_bias query_transpose_out"
        " key_transpose_out value_transpose_out qkv_transpose_out softmax_out softmax_lse"
        " fmha_out gate_out out_grad",
        "query key query_weight key_weight value_weight qkv_weight nonbatched_bias gate_weight"
        " gate_bias out_linear_weight out_linear_bias",
    ),
    "fused_partial_rope": Row("cos sin out_grad", "x=out_grad"),
    "fused_rms_norm_quant": Row(
        "x bias residual norm_weight norm_bias inv_var out_grad",
        "x norm_weight norm_bias",
        drops="quant_round_type quant_max_bound quant_min_bound",
    ),
    "fused_rotary_position_embedding": Row(
        "sin cos position_ids out_q_grad out_k_grad out_v_grad",
        "q=out_q_grad k=out_k_grad v=out_v_grad",
    ),
    "fused_seqpool_cvm": Row("x[] cvm out_grad[]", "x cvm"),
    "margin_cross_entropy": Row("logits label softmax loss_grad", "logits", writes="softmax"),
    "memory_efficient_attention": Row(
        "query key value bias cu_seqlens_q cu_seqlens_k output logsumexp seed_and_offset"
        " output_grad max_seqlen_q max_seqlen_k",
        "query key value bias",
        drops="is_test",
    ),
    "moe_combine_no_weight": Row("x combine_weight scatter_index y_grad", "x"),
    "rank_attention": Row("x rank_offset rank_param input_help ins_rank out_grad", "rank_param"),
    "resnet_basic_block": Row(
        "x filter1 conv1 scale1 bias1 saved_mean1 saved_invstd1 filter2 conv2 conv2_input scale2"
        " bias2 saved_mean2 saved_invstd2 filter3 conv3 scale3 bias3 saved_mean3 saved_invstd3"
        " max_input1 max_filter1 max_input2 max_filter2 max_input3 max_filter3 out out_grad",
        "x filter1 scale1 bias1 filter2 scale2 bias2 filter3 scale3 bias3",
    ),
    "resnet_unit": Row(
        "x filter_x conv_x scale_x bias_x saved_mean_x saved_invstd_x z filter_z conv_z scale_z"
        " bias_z saved_mean_z saved_invstd_z out bit_mask out_grad",
        "x filter_x scale_x bias_x z filter_z scale_z bias_z",
    ),
    "sparse_attention": Row("q k v offset columns sparse_dot_sdd softmax out_grad", "q k v"),
    "sync_batch_norm": Row(
        "x scale bias saved_mean saved_variance reserve_space out_grad", "x scale bias"
    ),
    "weight_only_linear": Row("x weight bias weight_scale out_grad", "x"),
}

register(__name__, ROWS)
