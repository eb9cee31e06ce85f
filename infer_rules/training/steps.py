"""Paddle's optimiser steps. Each updates a weight and its state in place, so every shape stays.

A merged or fused step takes a list where a plain one takes a tensor, and updates many weights.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from infer_rules import Context, DType, Shape, Tensor, paddle, same_shape
from infer_rules.core.fitting import are_same
from infer_rules.graph.selected_rows import merged_rows
from infer_rules.training.law import like

MACS = 0

_PRECISION = "bool multi_precision = false"
_ADAM = "Scalar beta1 = 0.9, Scalar beta2 = 0.999, Scalar epsilon = 1e-8"
_BETAS = "float beta1 = 0.9, float beta2 = 0.999, float epsilon = 1e-8"
_LAZY = "bool lazy_mode = false, int64_t min_row_size_to_use_multithread = 1000"
_POWERS = f"{_PRECISION}, bool use_global_beta_pow = false, bool amsgrad = false"
_MOMENTUM = (
    'bool use_nesterov = false, str regularization_method = "", float regularization_coeff = 0,'
    f" {_PRECISION}, float rescale_grad = 1"
)
_DGC_CLIP = "(Tensor x, Tensor current_step, float max_norm, float rampup_begin_step = -1)"
_TAKE_SELECTED_ROWS = ("adagrad", "adam", "momentum", "rmsprop", "sgd")
_ADAM_TAKES = "param grad learning_rate moment1 moment2 moment2_max? beta1_pow beta2_pow"
_ADAM_UPDATES = "param moment1 moment2 moment2_max beta1_pow beta2_pow master_param"


class _Step(NamedTuple):
    """Names are separated by spaces. `[]` marks a list, and `?` an operand that may be left out.

    Operands that hold a number for each element of the weight are `checked` if Paddle refuses
    another shape, and otherwise `unchecked`. Those that must hold one number are `single`.
    """

    takes: str  # the first is the weight
    attributes: str
    updates: str  # in the order of the results
    checked: str = ""
    unchecked: str = ""
    single: str = "learning_rate"


_STEPS = {
    "adadelta": _Step(
        "param grad avg_squared_grad avg_squared_update learning_rate master_param?",
        f"float rho = 0.95, float epsilon = 1e-6, {_PRECISION}",
        "param avg_squared_grad avg_squared_update master_param",
        checked="grad avg_squared_grad avg_squared_update master_param",
    ),
    "adagrad": _Step(
        "param grad moment learning_rate master_param?",
        f"float epsilon = 1e-6, {_PRECISION}",
        "param moment master_param",
        checked="moment master_param",
        unchecked="grad",
    ),
    "adam": _Step(
        f"{_ADAM_TAKES} master_param? skip_update?",
        f"{_ADAM}, {_LAZY}, {_POWERS}",
        _ADAM_UPDATES,
        checked="moment1 moment2 master_param",
        unchecked="grad moment2_max",
        single="learning_rate beta1_pow beta2_pow skip_update",
    ),
    "adamax": _Step(
        "param grad learning_rate moment inf_norm beta1_pow master_param?",
        f"{_BETAS}, {_PRECISION}",
        "param moment inf_norm master_param",
        checked="grad moment inf_norm master_param",
        single="learning_rate beta1_pow",
    ),
    "adamw": _Step(
        f"{_ADAM_TAKES} master_param? skip_update?",
        f"{_ADAM}, float lr_ratio = 1, float coeff = 0.01, bool with_decay = false, {_LAZY},"
        f" {_POWERS}",
        _ADAM_UPDATES,
        checked="moment1 moment2 master_param",
        unchecked="grad moment2_max",
        single="learning_rate beta1_pow beta2_pow skip_update",
    ),
    "asgd": _Step(
        "param grad learning_rate d y n master_param?",
        _PRECISION,
        "param d y master_param",
        unchecked="grad d y master_param",
        single="",
    ),
    "decayed_adagrad": _Step(
        "param grad moment learning_rate",
        "float decay = 0.95, float epsilon = 1e-6",
        "param moment",
        checked="grad moment",
    ),
    "dgc_momentum": _Step(
        "param grad velocity learning_rate master_param? current_step_tensor nranks_tensor",
        f"float mu, {_MOMENTUM}, float rampup_begin_step = -1",
        "param velocity master_param grad",
        checked="grad velocity master_param",
    ),
    "dpsgd": _Step(
        "param grad learning_rate",
        "float clip = 10, float batch_size = 16, float sigma = 1, int seed = 0",
        "param",
        checked="grad",
    ),
    "ftrl": _Step(
        "param squared_accumulator linear_accumulator grad learning_rate",
        "float l1 = 0, float l2 = 0, float lr_power = -0.5",
        "param squared_accumulator linear_accumulator",
        checked="grad",
        unchecked="squared_accumulator linear_accumulator",
    ),
    "fused_adam": _Step(
        "params[] grads[] learning_rate moments1[] moments2[] moments2_max[]? beta1_pows[]"
        " beta2_pows[] master_params[]? skip_update?",
        f"{_ADAM}, int chunk_size, float weight_decay, bool use_adamw, {_POWERS}",
        "params moments1 moments2 moments2_max beta1_pows beta2_pows master_params",
        unchecked="grads moments1 moments2 moments2_max master_params",
        single="beta1_pows beta2_pows skip_update",
    ),
    "lamb": _Step(
        "param grad learning_rate moment1 moment2 beta1_pow beta2_pow master_param? skip_update?",
        f"float weight_decay, {_BETAS}, bool always_adapt = false, {_PRECISION}",
        "param moment1 moment2 beta1_pow beta2_pow master_param",
        checked="moment1 moment2 master_param",
        unchecked="grad",
    ),
    "lars_momentum": _Step(
        "param[] grad[] velocity[] learning_rate[] master_param[]?",
        "float mu, float lars_coeff = 0.001, float[] lars_weight_decay = {0.0005},"
        f" float epsilon = 0, {_PRECISION}, float rescale_grad = 1",
        "param velocity master_param",
        checked="grad velocity",
        unchecked="master_param",
    ),
    "merged_adam": _Step(
        "param[] grad[] learning_rate[] moment1[] moment2[] moment2_max[]? beta1_pow[] beta2_pow[]"
        " master_param[]?",
        f"{_ADAM}, {_POWERS}",
        _ADAM_UPDATES,
        unchecked="grad moment1 moment2 moment2_max master_param",
        single="",
    ),
    "merged_momentum": _Step(
        "param[] grad[] velocity[] learning_rate[] master_param[]?",
        "float mu, bool use_nesterov = false, str[] regularization_method = {},"
        f" float[] regularization_coeff = {{}}, {_PRECISION}, float rescale_grad = 1",
        "param velocity master_param",
        unchecked="grad velocity master_param",
        single="",
    ),
    "momentum": _Step(
        "param grad velocity learning_rate master_param?",
        f"float mu, {_MOMENTUM}",
        "param velocity master_param",
        unchecked="grad velocity master_param",
    ),
    "nadam": _Step(
        "param grad learning_rate momentum_decay_pow beta2_pow mu_product moment1 moment2"
        " master_param?",
        f"{_BETAS}, float momentum_decay = 0.004, {_PRECISION}",
        "param momentum_decay_pow beta2_pow mu_product moment1 moment2 master_param",
        checked="moment1 moment2 master_param",
        unchecked="grad",
    ),
    "radam": _Step(
        "param grad learning_rate beta1_pow beta2_pow rho moment1 moment2 master_param?",
        f"{_BETAS}, {_PRECISION}",
        "param beta1_pow beta2_pow rho moment1 moment2 master_param",
        checked="moment1 moment2 master_param",
        unchecked="grad",
    ),
    "rmsprop": _Step(
        "param mean_square grad moment learning_rate mean_grad? master_param?",
        "float epsilon = 1e-10, float decay = 0.9, float momentum = 0, bool centered = false,"
        f" {_PRECISION}",
        "param moment mean_square mean_grad master_param",
        checked="mean_square moment master_param",
        unchecked="grad mean_grad",
    ),
    "rprop": _Step(
        "param grad prev learning_rate master_param? learning_rate_range etas",
        _PRECISION,
        "param prev learning_rate master_param",
        unchecked="grad prev learning_rate master_param",
        single="",
    ),
    "sgd": _Step(
        "param learning_rate grad master_param?",
        _PRECISION,
        "param master_param",
        unchecked="grad master_param",
    ),
    "sparse_momentum": _Step(
        "param grad velocity index learning_rate master_param?",
        f"float mu, Scalar axis = 0, {_MOMENTUM}",
        "param velocity master_param",
        unchecked="velocity master_param",
    ),
}

# These take their gradient as selected rows, of which there may be any number.
_SPARSE = {
    **{f"{name}_dense_param_sparse_grad": name for name in _TAKE_SELECTED_ROWS},
    "sgd_sparse_param_sparse_grad": "sgd",
    "ftrl_sr": "ftrl",
    "lamb_sr": "lamb",
}


def _signature(step: _Step) -> str:
    operands = {entry.rstrip("[]?"): entry for entry in step.takes.split()}
    kinds = {name: "Tensor" + "[]" * ("[]" in entry) for name, entry in operands.items()}
    params = [f"{kinds[name]} {name}" + " = none" * ("?" in operands[name]) for name in operands]
    results = [f"{kinds[name]}({name}_out)" for name in step.updates.split()]
    pairs = [f"({name} -> {name}_out)" for name in step.updates.split()]
    return (
        f"({', '.join(params)}, {step.attributes}) -> {', '.join(results)}"
        f" inplace: {', '.join(pairs)}"
    )


def _listed(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _beside_weights(
    weights: Any, given: Mapping[str, Any], names: list[str]
) -> Iterator[tuple[Shape, Shape, str]]:
    """The shape of each of these operands that is known, its weight's shape, and the reason."""
    for name in names:
        for x, weight in zip(_listed(given[name]), _listed(weights), strict=False):
            if isinstance(x, Tensor) and isinstance(weight, Tensor) and x.shape != weight.shape:
                yield x.shape, weight.shape, f"{name} has the shape of the weight"


def _register(name: str, step: _Step, *, is_sparse: bool = False) -> None:
    checked, unchecked = (
        [operand for operand in names.split() if not (is_sparse and operand == "grad")]
        for names in (step.checked, step.unchecked)
    )
    single, updates = step.single.split(), step.updates.split()

    def update(ctx: Context, **given: Any) -> tuple[Any, ...]:
        weights = given[updates[0]]
        for shape, wanted, reason in _beside_weights(weights, given, checked):
            same_shape(ctx, shape, wanted, reason)
        for operand in single:
            for x in _listed(given[operand]):
                if isinstance(x, Tensor):
                    ctx.require_equal(x.numel, 1, f"{operand} is a single number")
        for shape, wanted, reason in _beside_weights(weights, given, unchecked):
            ctx.assume(are_same(shape, wanted), reason)
        return tuple([like(given[operand]) for operand in updates])

    paddle(name, _signature(step), takes_unknown=True, random=name == "dpsgd")(update)


for _name, _step in _STEPS.items():
    _register(_name, _step)
for _name, _dense in _SPARSE.items():
    _register(_name, _STEPS[_dense], is_sparse=True)


@paddle(
    "average_accumulates",
    "(Tensor param, Tensor sum1, Tensor sum2, Tensor sum3, Tensor count, Tensor old_count,"
    " Tensor updates, float average_window = 0, int64_t max_average_window = 9223372036854775807,"
    " int64_t min_average_window = 10000) -> Tensor(sum1_out), Tensor(sum2_out), Tensor(sum3_out),"
    " Tensor(count_out), Tensor(old_count_out), Tensor(updates_out) inplace: (sum1 -> sum1_out),"
    " (sum2 -> sum2_out), (sum3 -> sum3_out), (count -> count_out), (old_count -> old_count_out),"
    " (updates -> updates_out)",
)
def paddle_average_accumulates(
    ctx: Context, sum1: Tensor, sum2: Tensor, sum3: Tensor
) -> tuple[Tensor, ...]:
    """It keeps running sums of a weight, from which its average over recent steps is taken."""
    counter = Tensor((1,), DType.INT64)
    return sum1.like(), sum2.like(), sum3.like(), counter, counter, counter


@paddle("dgc_clip_by_norm", _DGC_CLIP)
def paddle_dgc_clip_by_norm(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


paddle("dgc_clip_by_norm_sr", _DGC_CLIP)(merged_rows)
