"""Time and memory of whole commands on generated models, at several sizes.

By default it times `infer` on a decoder. With --growth it times every command on every model, and
says how many times longer the greatest size takes than the least, apart from starting up.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

OPS_PER_STEP = {"decoder": 15, "pyramid": 4}  # by the function of `models` that makes it
COMMANDS = (
    "infer --format json",
    "contract",
    "eval",
    "explain",
    "simplify -o simple.onnx",
    "simplify -o simple.onnx --target tvm",
    "codegen --lang c --all",
)


def make(folder: str, model: str, ops: int) -> Path:
    """Another process makes the model, since a child's peak memory starts at its parent's."""
    path, steps = Path(folder, f"{model}{ops}.onnx"), max(ops // OPS_PER_STEP[model], 1)
    code = f"import models, onnx; onnx.save(models.{model}({steps}), {str(path)!r})"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
    return path


def cost(command: str, path: Path) -> tuple[float, float]:
    """Seconds of processor time, and MiB at the peak."""
    words = [sys.executable, "-m", "symshape", *command.split(), path]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, cwd=path.parent)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"symshape {command} failed on {path.name}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def print_costs(folder: str, counts: list[int]) -> None:
    for count in counts:
        seconds, mebibytes = cost(COMMANDS[0], make(folder, "decoder", count))
        print(f"{count:>10,} ops {seconds:6.1f} s {mebibytes:6.0f} MiB")


def print_growth(folder: str, counts: list[int]) -> None:
    for model in OPS_PER_STEP:
        paths = [make(folder, model, count) for count in (1, *counts)]
        print(f"{model:36}" + "".join(f"{count:>10,} ops" for count in counts) + "  growth")
        for command in COMMANDS:
            start, *times = [cost(command, path)[0] for path in paths]
            growth = (times[-1] - start) / max(times[0] - start, 0.01)
            cells = "".join(f"{seconds:12.2f} s" for seconds in times)
            print(f"{command:36}{cells}{growth:7.1f}x", flush=True)


parser = ArgumentParser(description=__doc__)
parser.add_argument("counts", nargs="*", type=int, metavar="OPS")
parser.add_argument("--growth", action="store_true")
args = parser.parse_args()
with TemporaryDirectory() as scratch:
    if args.growth:
        print_growth(scratch, sorted(args.counts) or [20_000, 80_000])
    else:
        print_costs(scratch, args.counts or [10_000, 100_000, 1_000_000])
