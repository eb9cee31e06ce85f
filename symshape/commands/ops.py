"""List the ops that have a rule."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from infer_rules.core.registry import all_rules
from symshape.commands.options import add_rules_option, warn
from symshape.commands.plugins import load_rules

EXAMPLE = "symshape ops --rules my_rules.py"


def configure(parser: ArgumentParser) -> None:
    add_rules_option(parser)


def run(args: Namespace) -> int:
    for path in args.rules:
        warn(load_rules(path))
    print("\n".join(dict.fromkeys(rule.name for rule in all_rules())))
    return 0
