"""Long runs of the differential test: python -m tests.differential onnx 0 1000"""

import argparse
import gc
import sys
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time

from tests.differential.promise import Fault
from tests.differential.shrinking import shrunk
from tests.differential.trial import Trial, drawn, parts_for

SLOW_SECONDS = 2


def fault_of(trial, parts):
    try:
        trial.run(parts)
    except Fault as fault:
        return fault
    return None


def smallest(trial, seed, fault):
    """The trial of a small program that has a fault of the same kind, and that fault."""
    parts = [trial.part]

    def still_fails(recipe):
        found = fault_of(Trial(recipe, seed), parts)
        return found is not None and found.kind == fault.kind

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
    parser.add_argument("--save", type=Path, help="a folder for the programs that are shown")
    options = parser.parse_args(arguments)
    counts, seeds = Counter(), defaultdict(list)
    for seed in range(options.first, options.first + options.count):
        trial = Trial(drawn(options.format, seed), seed)
        start = process_time()
        fault = fault_of(trial, parts_for(seed))
        if (seconds := process_time() - start) > SLOW_SECONDS:
            print(f"seed {seed} is slow: {seconds:.1f} s of processor time", flush=True)
        counts += trial.counts
        if fault is None:
            continue
        seeds[fault.kind].append(seed)
        if is_shown := len(seeds[fault.kind]) <= options.shrink:
            trial, fault = smallest(trial, seed, fault)
        print(f"seed {seed}: {fault}", f"\n{trial.recipe}\n" * is_shown, flush=True)
        if is_shown and options.save:
            save(trial, options.save / f"{options.format}-{seed}")
        if len(seeds[fault.kind]) >= options.stop:
            print(f"Stopped after seed {seed}.")
            break
    for name, count in sorted(counts.items()):
        print(f"{count:10,}  {name}")
    for kind, found in seeds.items():
        print(f"{len(found):10,}  faults of the kind {kind!r}, at the seeds {found}")
    return int(bool(seeds))


if __name__ == "__main__":
    gc.set_threshold(50_000)  # the default spends a tenth of the time on collections
    sys.exit(main())
