"""Give every value's shape as a formula over the inputs' sizes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from infer_rules import SymshapeError, Tensor
from symshape.commands.options import add_model_options, model_and_choices, warn
from symshape.inputs.options import analyse
from symshape.reporting.report import Report, infer
from symshape.reporting.table import show

EXAMPLE = "symshape infer model.onnx --shape x=batch,3,h,w --assume 'h % 32 == 0'"


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--all", action="store_true", help="list every value in the table")
    parser.add_argument(
        "--value", action="append", metavar="NAME", help="report this value; may be repeated"
    )


def run(args: Namespace) -> int:
    program, choices = model_and_choices(args, writable=False)
    report = infer(program, values=args.value, **choices)
    warn(report.to_dict()["warnings"])
    if args.format == "json":
        print(report.to_json())
        return 0
    parts = report.sections(everything=args.all or bool(args.value))
    if args.value:
        parts = [part for part in parts if part[0] not in ("Outputs", "Unknown")]
    if not args.freeze_defaults and (names := _open_defaults(report)):
        hint = "takes their defaults as constants, which settles more"
        parts.append(("Hint", [["--freeze-defaults", ", ".join(names[:5]), hint]]))
    show(parts)
    return 0


def _open_defaults(report: Report) -> list[str]:
    """The inputs with a default, if freezing them makes some shape more definite."""
    program = report.analysis.program
    if not program.defaults:
        return []
    trusts = report.analysis.symbols.trust_declared
    frozen = analyse(program, freeze_defaults=True, trust_declared=trusts)
    for value, answer in report.analysis.inference.pinned.items():
        frozen.set_shape_or_data(value, answer)
    try:
        for value in program.values():
            before, after = (
                report.analysis.get_shape_or_data(value),
                frozen.get_shape_or_data(value),
            )
            if isinstance(after, Tensor) and getattr(before, "shape", None) != after.shape:
                return [default.name for default in program.defaults]
    except SymshapeError:
        return []  # the defaults do not fit, so freezing them is no advice
    return []
