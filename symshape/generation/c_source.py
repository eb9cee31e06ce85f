"""A plan as one C99 file. Text from the model appears only inside string literals."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from string import Template

from symshape.generation.plan import Input, Plan, Step

_PLAIN = frozenset(b" !#%&'()*+,-./:;<=>[]^_{|}~")


def _text(text: str) -> str:
    raw = text.encode(errors="backslashreplace")
    shown = [chr(b) if b in _PLAIN or bytes([b]).isalnum() else f"\\{b:03o}" for b in raw]
    return f'"{"".join(shown)}"'


def _integer(number: int) -> str:
    return "INT64_MIN" if number == -(2**63) else f"INT64_C({number})"


def _step_row(step: Step, constants: list[int], prefix: str) -> str:
    operation, arguments = step
    if operation == "number" and not -(2**63) <= arguments[0] < 2**63:
        operation, arguments = "too_large", ()
    elif operation == "number":
        constants.append(arguments[0])
        arguments = (len(constants) - 1,)
    name = f"{prefix}_do_{operation}".upper()
    return f"{{{name}, {', '.join(map(str, (*arguments, 0, 0, 0)[:3]))}}}"


def _input_row(x: Input, constants: list[int]) -> str:
    shape_at = items_at = -1  # where the default stands among the constants
    if x.default is not None:
        shape_at = len(constants)
        constants += [size for size in x.default.shape if isinstance(size, int)]
        if x.item_count and x.default.data:
            items_at = len(constants)
            constants += [item for item in x.default.data if isinstance(item, int)]
    misfit = _text(f"{x.name} must have {x.rank} sizes, from 0 up")
    lack = _text(f"the contents of {x.name} are missing") if x.needs_contents else "NULL"
    return f"{{{x.rank}, {x.item_count}, {shape_at}, {items_at}, {misfit}, {lack}}}"


def _table(rows: Iterable[object], last: str = "0") -> str:
    """C has no empty array, so each table ends in a row that is never read."""
    return "".join(f"\n    {row}," for row in rows) + f"\n    {last}\n"


def c_source(plan: Plan, prefix: str) -> str:
    constants: list[int] = []
    steps = [_step_row(step, constants, prefix) for step in plan.steps]
    inputs = [_input_row(x, constants) for x in plan.inputs]
    results, sizes = [], list[str]()
    for name, shape in plan.results.items():
        rank, in_region = -1 if shape is None else len(shape), int(name in plan.in_regions)
        results.append(f"{{{rank}, {len(sizes)}, {in_region}}}")
        sizes += [f"{{{-1 if s.step is None else s.step}, {int(s.exact)}}}" for s in shape or ()]
    ranks = [len(shape) for shape in plan.results.values() if shape]
    template = Template(Path(__file__).with_name("template.c").read_text("ascii"))
    return template.substitute(
        p=prefix,
        P=prefix.upper(),
        input_count=len(inputs),
        result_count=len(results),
        check_count=len(plan.checks),
        step_count=len(steps),
        max_rank=max(ranks, default=1),
        input_names=_table([_text(x.name) for x in plan.inputs], "NULL"),
        result_names=_table(map(_text, plan.results), "NULL"),
        constants=_table(map(_integer, constants)),
        steps=_table(steps, "{0, 0, 0, 0}"),
        inputs=_table(inputs, "{0, 0, 0, 0, NULL, NULL}"),
        checks=_table([f"{{{c.step}, {_text(c.message)}}}" for c in plan.checks], "{0, NULL}"),
        results=_table(results, "{0, 0, 0}"),
        sizes=_table(sizes, "{0, 0}"),
    )
