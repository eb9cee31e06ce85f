"""Write every value's element type and shape into a copy of the model."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.commands.output import add_output_option, protect_inputs, summarize
from symshape.formats.saving import save
from symshape.inputs.options import analyse
from symshape.reporting.report import Report
from symshape.writing.annotation import annotate_source

EXAMPLE = "symshape annotate model.onnx -o annotated.onnx"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add_output_option(parser)


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args)
    protect_inputs(args, program)
    analysis = analyse(program, **choices)
    report = Report(analysis).to_dict()
    warn(report["warnings"])
    annotate_source(analysis)
    warn(save(program, args.output))
    known = len(report["values"]) - sum(cause["count"] for cause in report["unknown"])
    summarize(args, f"{args.output}: {known} of {len(report['values'])} values have a shape")
    return 0
