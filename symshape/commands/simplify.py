"""Fold the ops that compute sizes, and remove those that change nothing."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.commands.output import add_output_option, protect_inputs, summarize
from symshape.formats.registry import format_of
from symshape.formats.saving import save
from symshape.inputs.options import analyse
from symshape.support.text import clipped
from symshape.writing.simplification import TARGETS, simplify_source

EXAMPLE = "symshape simplify model.onnx -o simple.onnx --target tvm --check"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add_output_option(parser)
    parser.add_argument(
        "--target",
        choices=TARGETS,
        default=TARGETS[0],
        help="onnxruntime (the default, also for Paddle) keeps the model's behaviour on every "
        "input; tvm and iree keep it on the inputs that meet the contract",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="run both models, the new one in its compiler too, and write only if they agree",
    )


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args)
    protect_inputs(args, program)
    analysis = analyse(program, **choices)
    warn(analysis.warnings)
    if args.check:
        from symshape.checking.equivalence import Trial

        trial = Trial(analysis)
    done = simplify_source(analysis, args.target, freeze_defaults=args.freeze_defaults)
    warn(done.warnings)
    lines = [f"{what}: {count}" for what, count in done.changes.items() if count]
    if done.contract:
        lines.append(clipped(f"contract: {'; '.join(done.contract)}", 400))
    if args.check:
        compiler = format_of(program).runtime().compilers.get(args.target)
        runs, difference = trial.compare()
        lines.append(f"runs with equal outputs: {runs}")
        if compiler and not compiler.is_installed():
            lines.append(f"not run in {compiler.name}, which is not installed")
        elif compiler and not difference:
            runs, difference = trial.compare(compiler)
            lines.append(f"runs with equal outputs in {compiler.name}: {runs}")
            difference = difference and f"in {compiler.name}, {difference}"
        if difference:
            summarize(args, f"{args.output} is not written: {difference}")
            return 1
    warn(save(program, args.output))
    summarize(args, f"{args.output}: {done.ops_after} ops, from {done.ops_before}")
    summarize(args, *[f"  {line}" for line in lines])
    return 0
