"""The sections on memory and compute in the table that `eval` prints."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from infer_rules.core.dialect import short_name
from symshape.evaluation.estimates import ORDINARY_SIZE
from symshape.reporting.conditions import Rows
from symshape.reporting.entries import Json
from symshape.reporting.table import Section, op_and_place

_MAX_PEAK_LENGTH = 240  # characters, of all its rows together
_MAX_HEAVIEST = 5
_MAX_CAUSES = 3
_BYTE_UNITS = ("KiB", "MiB", "GiB", "TiB")
_COUNT_UNITS = ("thousand", "million", "billion", "trillion")
_ESTIMATED = (
    f"the largest terms where open sizes are near {ORDINARY_SIZE} or their limits; "
    "--size gives a number, and --format json the exact formula"
)


class PeakEstimate(NamedTuple):
    """Short texts for the ends of a peak that is a formula."""

    least: str
    most: str | None
    op: Json | None


def bytes_text(size: Any) -> str:
    if not isinstance(size, int):
        return f"{'an unknown number of' if size is None else size} bytes"
    power = min((size.bit_length() - 1) // 10, len(_BYTE_UNITS))
    return f"{size} bytes" + f" ({size / 1024**power:.1f} {_BYTE_UNITS[power - 1]})" * (power > 0)


def _op(op: Json) -> str:
    return f"at {op_and_place(op)}"


def _exact_peak(memory: Json) -> Rows:
    peak, ops = memory["peak"], memory["ops"]
    if isinstance(peak, dict):
        least, most = bytes_text(peak["min"]), bytes_text(peak["max"])
        rows = [["peak, at least", least], ["peak, at most", most]]
        rows[peak["max"] is not None].append(" or ".join(map(_op, ops)))
        return rows
    rows = [
        ["  or, if more" if number else "peak", bytes_text(op["bytes"]), _op(op)]
        for number, op in enumerate(ops)
    ]
    return rows or [["peak", bytes_text(peak)]]


def _estimated_peak(estimate: PeakEstimate) -> Rows:
    least, most = estimate.least, estimate.most
    rows = [["peak, at least", least], ["peak, at most", most or bytes_text(None)]]
    rows = [["peak", least]] if least == most else rows
    rows[-1 if most else 0].append(_op(estimate.op) if estimate.op else "")
    return rows


def memory_section(memory: Json, estimate: PeakEstimate | None) -> Section:
    """A peak whose formula would fill several lines is given by its largest terms."""
    rows = _exact_peak(memory)
    if estimate and sum(len(cell) for row in rows for cell in row) > _MAX_PEAK_LENGTH:
        rows = [*_estimated_peak(estimate), ["", _ESTIMATED]]
    return "Memory", [*rows, ["weights", bytes_text(memory["weights"])]]


def compute_sections(compute: Json, estimate: Callable[[str], str | None]) -> list[Section]:
    """`estimate` gives the largest terms of a formula, or None if it is short enough as it is."""
    is_estimated = False

    def text(count: Any) -> str:
        nonlocal is_estimated
        if isinstance(count, dict):
            least = text(count["min"])
            return (
                f"{least} or more" if count["max"] is None else f"{least} to {text(count['max'])}"
            )
        if isinstance(count, int):
            power = min((len(str(count)) - 1) // 3, len(_COUNT_UNITS))
            return f"{count}" + f" ({count / 1000**power:.1f} {_COUNT_UNITS[power - 1]})" * (
                power > 1
            )
        short = estimate(count)
        is_estimated |= short is not None
        return str(count) if short is None else f"about {short}"

    ops, unknown = compute["ops"], compute["unknown"]
    rows = [["in all", text(compute["macs"]), "without the ops of unknown cost" * bool(unknown)]]
    rows += [
        ["" if number else "heaviest", text(op["macs"]), _op(op)]
        for number, op in enumerate(ops[:_MAX_HEAVIEST] if len(ops) > 1 else ())
    ]
    if len(ops) == 1 and not unknown:
        rows[0][2] = _op(ops[0])
    left_out = [
        [
            short_name(op["op"]),
            op["at"] + f" and {op['count'] - 1} more" * (op["count"] > 1),
            op["reason"],
        ]
        for op in unknown
    ]
    return [
        ("Multiply-accumulates", rows + [["", _ESTIMATED]] * is_estimated),
        ("Ops of unknown cost", left_out),
    ]


def fit_section(
    name: str, largest: int, budget: int, beyond: tuple[int, int | None] | None
) -> Section:
    """`beyond` is the next valid size, and what it needs."""
    if beyond is None:
        reason = "the contract allows no more"
    else:
        reason = f"{name} = {beyond[0]} needs {bytes_text(beyond[1])}"
    return f"The largest size that fits in {bytes_text(budget)}", [
        [f"{name} = {largest}", "", reason]
    ]


def misfit_section(
    data: Json, name: str, least: int | None, budget: int, unlimited: Collection[str]
) -> Section:
    """`data` is the evaluation at the least valid size. The `unlimited` sizes have no bound."""
    peak, weights = data["memory"]["peak"], data["memory"]["weights"]
    most = peak["max"] if isinstance(peak, dict) else peak
    title = f"no value of {name} fits in {bytes_text(budget)}"
    if least is None:
        return title, [[f"no valid value of {name} was found"]]
    rows = [["weights", bytes_text(weights)], [f"peak at {name} = {least}", bytes_text(most)]]
    causes = [f"{entry['first']}: {entry['cause']}" for entry in data["unknown"]]
    causes += [
        f"{size} depends on contents, and needs a limit such as --assume '{size} <= 1000'"
        for size in sorted(unlimited)
    ]
    return title, rows + [["because", cause] for cause in causes[:_MAX_CAUSES] if most is None]
