"""PyTorch's wrapper that keeps ops with side effects in order, by passing a token along."""

from infer_rules import Context, Dialect, ModelError, ShapeOrData, Tensor, Unknown
from infer_rules.core.costs import uncounted

_HIGHER_ORDER = Dialect("higher_order", format="torch")


@_HIGHER_ORDER(
    "with_effects", "(Tensor[] args = none) -> Tensor[]", takes_unknown=True, macs=uncounted
)
def with_effects(ctx: Context, args: tuple[Tensor, ...] | None) -> list[ShapeOrData]:
    """The token comes first. Checks and prints, which are the usual ops, give nothing else."""
    if not args:
        raise ModelError("it has no token")
    other = Unknown("the results of an op with side effects are not followed")
    return [args[0], *[other] * (ctx.result_count - 1)]
