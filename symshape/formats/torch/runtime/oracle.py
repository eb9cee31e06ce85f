"""An example as a call of an op in `torch.ops`."""

from __future__ import annotations

from infer_rules import ModelError
from symshape.formats.torch.aliasing import Effect, effect_of, is_described
from symshape.formats.torch.runtime import TORCH
from symshape.formats.torch.runtime.parameters import faults
from symshape.runtimes.oracle import Example, OpOracle
from symshape.runtimes.results import Answer, Refusal

_Reply = Refusal | tuple[Answer, dict[str, bool]]


def ask(example: Example) -> Answer | Refusal:
    arguments = {param.name: value for param, value in example.given()}
    types = [param.name for param, _ in example.given() if param.type == "DataType"]
    reply: _Reply = TORCH.call(".ops:run", example.name, arguments, types)
    if isinstance(reply, Refusal):
        return reply
    answer, aliases = reply
    _check_aliases(example, aliases)
    return answer


def _check_aliases(example: Example, aliases: dict[str, bool]) -> None:
    """A view that the reader does not know of would keep stale contents after a write."""
    effect = effect_of(example.name, example.rule)
    if not aliases or not is_described(example.rule) or effect in (Effect.ANY, Effect.RESHAPE):
        return
    first = next(param.name for param in example.rule.info.params if "Tensor" in param.type)
    for name, is_same in aliases.items():
        if name != first or effect is Effect.NONE or (is_same and effect is Effect.VIEW):
            needed = "MAY_RETURN_OPERAND" if is_same else "MAY_VIEW, or Trait.VIEW"
            raise ModelError(
                f"a result of {example.name} shares the memory of {name}, so its rule needs "
                f"Trait.{needed if name == first else 'WRITES_OPERAND'}"
            )


def signature_faults(example: Example) -> list[str] | None:
    if example.name.startswith("python."):
        return []
    real = TORCH.call(".ops:layout", example.name)
    return [real.brief] if isinstance(real, Refusal) else faults(example.rule.info, *real)


ORACLE = OpOracle(ask, signature_faults=signature_faults)
