"""Accuracy and speed beside whichever peers are installed: python -m benchmarks.compare

The first run builds the models and records their true shapes. Later runs reuse them.
"""

import json
import sys
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any, NamedTuple

from .building import cached_models
from .scoring import Score, score
from .tools import TOOLS, attempt

FORMATS = {".onnx": "ONNX", ".json": "Paddle", ".pt2": "torch.export"}
COLUMNS = (
    "Format | Tool | Perfect models | Values solved | Models with a wrong shape"
    " | Bad inputs refused | Good inputs refused | Time"
)


class Result(NamedTuple):
    score: Score
    seconds: float | None  # None if the tool gave up
    truth: dict[str, Any]


def measure(tool: str, path: Path, repeat: int) -> Result:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
        answers, times = zip(*process.map(attempt, [tool] * repeat, [path] * repeat), strict=True)
    truth = json.loads(path.with_name("truth.json").read_bytes())
    found, seconds = score(answers[0], truth), None if None in times else min(times)
    print(
        f"{path.parent.name:18}{tool:24}{found.share_solved:7.1%} solved {len(found.wrong):4} wrong"
        f"{found.bad_refused:3}/{len(truth['refused']):<2} bad refused"
        f"{found.good_refused:3}/{len(truth['runs']):<2} good refused",
        "   gave up" if seconds is None else f"{1000 * seconds:7.1f} ms",
        file=sys.stderr,
    )
    return Result(found, seconds, truth)


def cells(results: list[Result], ours: list[Result]) -> list[str]:
    scores, truths = [x.score for x in results], [x.truth for x in results]
    ratios = [x.seconds / y.seconds for x, y in zip(results, ours, strict=True) if x.seconds]
    return [
        f"{sum(x.perfect for x in scores)} of {len(scores)}",
        f"{mean(x.share_solved for x in scores):.1%}",
        f"{sum(bool(x.wrong) for x in scores)}",
        f"{sum(x.bad_refused for x in scores)} of {sum(len(x['refused']) for x in truths)}",
        f"{sum(x.good_refused for x in scores)} of {sum(len(x['runs']) for x in truths)}",
        f"{float(f'{geometric_mean(ratios):.2g}'):g}" if ratios else "gave up",
    ]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(".benchmark_cache"), metavar="FOLDER")
    parser.add_argument("--repeat", type=int, default=1, help="a time is the least of so many")
    options = parser.parse_args()
    paths, rows = cached_models(options.cache), [[COLUMNS], ["---"] * len(COLUMNS.split("|"))]
    for suffix, title in FORMATS.items():
        results = {
            name: []
            for name, tool in TOOLS.items()
            if suffix in tool.suffixes and find_spec(tool.package)
        }
        for path in (path for path in paths if path.suffix == suffix):
            for tool, found in results.items():
                found.append(measure(tool, path, options.repeat))
        for tool, found in results.items():
            label = [title, f"**{tool}**"] if tool == "symshape" else ["", tool]
            rows.append(label + cells(found, results["symshape"]))
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
