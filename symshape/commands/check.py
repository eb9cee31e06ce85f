"""Run the model at several input sizes, and compare every value with its formula."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from infer_rules import ModelError
from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.inputs.options import analyse
from symshape.support.text import clipped, printable

EXAMPLE = "symshape check model.onnx --assume 'total == past + seq'"
ENOUGH_RUNS = 4


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)


def _say(line: str, end: str = "\n") -> None:
    print(printable(line), end=end, flush=True)


def _spelled(sizes: Mapping[str, int]) -> str:
    return clipped(", ".join(f"{name}={n}" for name, n in sizes.items()), 160) or "fixed sizes"


def run(args: Namespace) -> int:
    from symshape.checking.agreement import Formulas
    from symshape.checking.coverage import Coverage
    from symshape.checking.runs import Runner
    from symshape.runtimes.comparing import RuleError
    from symshape.runtimes.results import Refusal

    program, choices = model_and_choices(args)
    analysis = analyse(program, **choices).with_exact_formulas_if_needed()
    formulas, runner = Formulas(analysis), Runner(program)
    warn(analysis.warnings)
    _say(f"Loading the model in {runner.name}")
    if refusal := runner.load():
        raise ModelError(f"{runner.name} cannot load the model: {refusal.brief}")
    tried = agreed = 0
    coverage = Coverage(analysis)
    for sizes in formulas.valid_sizes():
        tried += 1
        _say(f"{_spelled(sizes)}:", end=" ")
        seen = runner.run(formulas.inputs, sizes)
        if isinstance(seen, Refusal):
            _say(f"{runner.name} refuses this input: {seen.brief}")
            continue
        try:
            compared, unknown, broken, values = formulas.compare(sizes, seen)
        except RuleError as error:
            _say(clipped(str(error), 600))
            return 1
        if broken:
            _say(f"not compared, since {broken}")
            continue
        coverage.add(values, seen, sizes)
        agreed += compared > 0
        _say(f"{compared} values agree" + f", and {unknown} have no formula" * (unknown > 0))
        if agreed == ENOUGH_RUNS:
            break
    if not agreed:
        cause = "no run could be compared" if tried else "no small input meets the constraints"
        raise ModelError(f"nothing was checked: {cause}; give sizes with --shape or --assume")
    for gap in (gaps := coverage.gaps()):
        _say(gap)
    claim = "The other formulas agree" if gaps else "Every formula agrees"
    _say(f"{claim} with {runner.name}. Runs compared: {agreed} of {tried}.")
    return 0
