"""Drawing memory and multiply-accumulates against the open size, with matplotlib."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from io import BytesIO
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

from infer_rules import ModelError
from symshape.evaluation.curves import Curves
from symshape.support.files import FileName, writing
from symshape.support.text import clipped, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_KINDS = {".svg": "svg", ".png": "png"}
_BYTE_UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB")
_COUNT_UNITS = ("", "thousands", "millions", "billions", "trillions")
# A name is text, whatever signs it has. An SVG keeps it as text, and is the same on each run.
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "symshape"}
_GREY, _RED = "#57606a", "#cf222e"


def picture_kind(path: FileName) -> str:
    """Refuse what cannot be drawn, before any work is done."""
    kind = _KINDS.get(Path(path).suffix.lower())
    if kind is None:
        raise ModelError(f"a plot goes to a file that ends in .svg or .png, not to {path}")
    if find_spec("matplotlib") is None:
        raise ModelError("a plot needs matplotlib: pip install matplotlib")
    return kind


def write_plot(path: FileName, curves: Curves, budget: int | None, fit: int | None) -> None:
    import matplotlib.style

    kind, picture = picture_kind(path), BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may be in any script.
        figure = _figure(curves, budget, fit)
        figure.savefig(picture, format=kind, dpi=120, metadata={"Date": None})
    with writing(path) as file:
        file.write(picture.getvalue())


def _figure(curves: Curves, budget: int | None, fit: int | None) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7.5, 6), layout="constrained")
    memory, compute = figure.subplots(2, sharex=True)
    name = clipped(printable(curves.name), 40)
    _draw_memory(memory, curves, budget)
    _draw_compute(compute, curves)
    if fit is not None:
        memory.axvline(fit, color=_RED, linestyle=":", label=f"fits up to {name} = {fit}")
        compute.axvline(fit, color=_RED, linestyle=":")
    for axes in memory, compute:
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    dots = "a dot on each valid size" if curves.has_all else "dots on some of the valid sizes"
    where = clipped(printable(", ".join(curves.conditions)), 90)
    compute.set_xlabel(f"{name}, with {dots}" + f"\n{where}" * bool(where))
    compute.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 4, 5, 8, 10]))
    return figure


def _unit(numbers: Sequence[int | None], base: int, names: Sequence[str]) -> tuple[int, str]:
    most = max(filter(None, numbers), default=0)
    power = max(power for power in range(len(names)) if not power or most >= base**power)
    return base**power, names[power]


def _line(axes: Axes, curves: Curves, numbers: Sequence[int | None], unit: int, label: str) -> None:
    heights = [nan if number is None else number / unit for number in numbers]
    sizes = [float(point.size) for point in curves.points]
    axes.plot(sizes, heights, marker="o", markersize=3.5, linewidth=0.8, label=label)


def _draw_memory(axes: Axes, curves: Curves, budget: int | None) -> None:
    needs = [point.memory for point in curves.points]
    unit, unit_name = _unit([*needs, curves.weights, budget], 1024, _BYTE_UNITS)
    is_known = any(need is not None for need in needs)
    axes.set_title("Memory" if is_known else "Memory: the peak has no known bound", loc="left")
    axes.set_ylabel(unit_name)
    if is_known:
        _line(axes, curves, needs, unit, "peak and weights")
    axes.axhline(curves.weights / unit, color=_GREY, linestyle="--", linewidth=1, label="weights")
    if budget is not None:
        axes.axhline(budget / unit, color=_RED, linewidth=1, label="budget")


def _draw_compute(axes: Axes, curves: Curves) -> None:
    least = [point.least_macs for point in curves.points]
    most = [point.most_macs for point in curves.points]
    unit, unit_name = _unit([*least, *most], 1000, _COUNT_UNITS)
    without = f", without {curves.uncounted} op{'s' * (curves.uncounted > 1)} of unknown cost"
    axes.set_title("Multiply-accumulates" + without * bool(curves.uncounted), loc="left")
    axes.set_ylabel(unit_name)
    if least != most and any(most):
        _line(axes, curves, most, unit, "at most")
    _line(axes, curves, least, unit, "" if least == most else "at least")
