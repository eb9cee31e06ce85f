from math import prod

from hypothesis import strategies as st

from symshape.testing import axes, dtypes, tensors
from tests.rules.aten_layers import (
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones

_RATES = dict(momentum=0.1, eps=1e-5, cudnn_enabled=False)


def _affine(draw, *shape):
    return dict(weight=perhaps(draw, ones(*shape)), bias=perhaps(draw, ones(*shape)))


@checks(
    *named(
        """
        batch_norm instance_norm native_batch_norm _native_batch_norm_legit
        _native_batch_norm_legit.no_stats _native_batch_norm_legit_no_training
        _native_batch_norm_legit_functional _batch_norm_no_update _batch_norm_with_update
        _batch_norm_with_update_functional
        """
    )
)
def test_batch_norm(draw, op):
    shape, training = draw(sizes_of((2, 4))), "no_stats" in op.name or draw(flags)
    x = ones(*shape, dtype=draw(dtypes("float32", "bfloat16")))
    return taking(
        op,
        input=x,
        **_affine(draw, shape[1]),
        running_mean=ones(shape[1]),
        running_var=ones(shape[1]),
        training=training,
        use_input_stats=training,
        **_RATES,
    )


@checks(*named("layer_norm rms_norm native_layer_norm _fused_rms_norm"))
def test_layer_norm(draw, op):
    rows, normalized = draw(sizes_of((0, 2))), draw(sizes_of((1, 2)))
    return taking(
        op,
        input=ones(*rows, *normalized, dtype=draw(dtypes("float32", "bfloat16"))),
        normalized_shape=list(normalized),
        **_affine(draw, *normalized),
        eps=1e-5,
    )


@checks("aten.native_layer_norm_backward")
def test_layer_norm_backward(draw, op):
    rows, normalized = draw(sizes_of((0, 2))), draw(sizes_of((1, 2)))
    x, statistic, parameter = ones(*rows, *normalized), ones(*rows, 1), ones(*normalized)
    return dict(
        grad_out=x,
        input=x,
        normalized_shape=list(normalized),
        mean=statistic,
        rstd=statistic,
        weight=parameter,
        bias=parameter,
        output_mask=[draw(flags) for _ in range(3)],
    )


@checks(*named("group_norm native_group_norm native_group_norm_backward"))
def test_group_norm(draw, op):
    batch, groups, each, *places = draw(sizes_of((3, 5), 3))
    x, is_backward = ones(batch, groups * each, *places), "backward" in op.name
    affine = dict(weight=ones(groups * each)) if is_backward else _affine(draw, groups * each)
    return taking(
        op,
        input=x,
        grad_out=x,
        mean=ones(batch, groups),
        rstd=ones(batch, groups),
        **affine,
        **dict(N=batch, C=groups * each, HxW=prod(places), group=groups, num_groups=groups),
        eps=1e-5,
        output_mask=[draw(flags) for _ in range(3)],
    )


@checks(*named("norm_except_dim _weight_norm _weight_norm_interface"))
def test_weight_norm(draw, op):
    shape = draw(sizes_of((1, 3)))
    dim = draw(st.integers(-1, len(shape) - 1))
    norms = [size if axis == dim else 1 for axis, size in enumerate(shape) if dim != -1]
    return taking(op, v=ones(*shape), g=ones(*norms), dim=dim)


@checks("aten.renorm", "aten.renorm_")
def test_renorm(draw, op):
    x = draw(tensors(rank=(1, 3)))
    return dict(self=x, p=2.0, dim=draw(axes(x.ndim)), maxnorm=1.0)
