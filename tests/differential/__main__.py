"""Long runs of the differential test: python -m tests.differential onnx 0 1000"""

import argparse
import gc
import signal
import sys
from collections import Counter, defaultdict
from contextlib import contextmanager
from math import inf
from pathlib import Path
from time import monotonic

import sympy  # noqa: F401  (the time limit must not interrupt this import)

from tests.differential.promise import Fault
from tests.differential.shrinking import shrunk
from tests.differential.trial import Trial, drawn, parts_for


class TooSlow(BaseException):
    """No handler of errors in the code under test catches it."""


@contextmanager
def limited_to(seconds):
    """Of processor time, so that the load of the machine does not matter."""

    def interrupt(*_):
        raise TooSlow

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def fault_of(trial, parts):
    try:
        trial.run(parts)
    except Fault as fault:
        return fault
    return None


def smallest(trial, seed, fault, deadline):
    """The trial of a small program that has a fault of the same kind, and that fault."""
    parts = [trial.part]

    def still_fails(recipe):
        found = monotonic() < deadline and fault_of(Trial(recipe, seed), parts)
        return found and found.kind == fault.kind

    small = Trial(shrunk(trial.recipe, still_fails), seed)
    return small, fault_of(small, parts) or fault


def save(trial, path):
    if trial.recipe.format == "onnx":
        path.with_suffix(".onnx").write_bytes(trial.model.SerializeToString())
    else:
        path.with_suffix(".json").write_bytes(trial.model)


def main(arguments=None):
    parser = argparse.ArgumentParser("python -m tests.differential", description=__doc__)
    parser.add_argument("format", choices=["onnx", "paddle"])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="the number of programs")
    parser.add_argument("--shrink", type=int, default=1, help="faults of each kind to shrink")
    parser.add_argument("--stop", type=int, default=10, help="end at this many faults of one kind")
    parser.add_argument("--seconds", type=float, default=2, help="the limit for one program")
    parser.add_argument("--minutes", type=float, default=inf, help="the limit for the whole run")
    parser.add_argument("--save", type=Path, help="a folder for the programs that are shown")
    options = parser.parse_args(arguments)
    counts, seeds = Counter(), defaultdict(list)
    deadline = monotonic() + 60 * options.minutes
    for seed in range(options.first, options.first + options.count):
        if monotonic() > deadline or any(len(found) >= options.stop for found in seeds.values()):
            print(f"Stopped before seed {seed}.")
            break
        trial = Trial(drawn(options.format, seed), seed)
        try:
            with limited_to(options.seconds):
                fault = fault_of(trial, parts_for(seed))
        except TooSlow:
            print(f"seed {seed} is given up in the part {trial.part!r}", flush=True)
            counts["programs that are given up as too slow"] += 1
            continue
        counts += trial.counts
        if fault is None:
            continue
        seeds[fault.kind].append(seed)
        print(f"seed {seed}: {fault}", flush=True)
        if len(seeds[fault.kind]) <= options.shrink:
            trial, fault = smallest(trial, seed, fault, deadline)
            print(f"It shrinks to:\n{trial.recipe}\n{fault}\n", flush=True)
            if options.save:
                save(trial, options.save / f"{options.format}-{seed}")
    for name, count in sorted(counts.items()):
        print(f"{count:10,}  {name}")
    for kind, found in seeds.items():
        print(f"{len(found):10,}  faults of the kind {kind!r}, at the seeds {found}")
    return int(bool(seeds))


if __name__ == "__main__":
    gc.set_threshold(50_000)  # the default spends a tenth of the time on collections
    sys.exit(main())
