"""Write docs/ops.md, the list of ops and of how each was checked.

Run it as `python -m tests.rules.ops_page`.
"""

from collections import defaultdict
from pathlib import Path
from textwrap import fill

from infer_rules.core.registry import all_rules
from symshape.formats.onnx.fallback import FALLBACK
from symshape.formats.onnx.runtime import oracle as onnx_oracle
from symshape.testing import REFERENCE, RUNTIME
from tests.rules.harness import CHECKED, RUNTIME_CALLERS, import_all_tests
from tests.rules.static_checks import STATIC

PAGE = Path(__file__).parents[2] / "docs" / "ops.md"
CALL = "builtin.call"  # of a function in an ONNX model
WIDTH = 120

# The kinds of check, strongest first.
KINDS = "Run", "Reference", "Static", "Documentation"
RUN, BY_REFERENCE, STATICALLY, BY_DOCUMENTATION = KINDS

INTRODUCTION = f"""\
# Ops

Every op that has a shape rule, by dialect and by the strongest check of that rule. An op that is
not listed gives unknown results, unless you [register a rule](rules.md). A Paddle rule also serves
the op's in-place variant, such as `relu_`. `python -m tests.rules.ops_page` writes this page.
The ops of `python` are the arithmetic on sizes in a torch.export program, and
symshape adds those of `reader` to it.

| Check | The rule is compared with |
| --- | --- |
| {RUN} | runs on a CPU, in Paddle, PyTorch or onnxruntime (at each version from opset 7 on) |
| {BY_REFERENCE} | ONNX's reference evaluator, as onnxruntime has no kernel |
| {STATICALLY} | the op's signature in its runtime, and any shapes that this infers without a run |
| {BY_DOCUMENTATION} | examples from the op's documentation, or a model of the op in NumPy |
"""


def kind_of_check(rule):
    oracle = CHECKED.get(rule.name)
    if oracle not in (RUNTIME, REFERENCE, *RUNTIME_CALLERS):
        return STATICALLY if rule.name in STATIC else BY_DOCUMENTATION
    if rule.format != "onnx" or rule.name in (CALL, FALLBACK) or oracle in RUNTIME_CALLERS:
        return RUN
    return RUN if oracle is RUNTIME and onnx_oracle.runs_natively(rule) else BY_REFERENCE


def ops_by_dialect():
    """For each dialect, the names of its ops under each kind of check."""
    import_all_tests()
    kinds = defaultdict(list)
    for rule in all_rules():
        if rule.function.__module__.startswith("infer_rules."):
            kinds[rule.name].append(kind_of_check(rule))
    torch_ops = {rule.name for rule in all_rules() if rule.format == "torch"}
    dialects = defaultdict(lambda: {kind: [] for kind in KINDS})
    for name, found in kinds.items():
        # The name of a PyTorch op may end in an overload, and an ONNX domain may have dots.
        dialect, _, op = name.partition(".") if name in torch_ops else name.rpartition(".")
        dialects[dialect][min(found, key=KINDS.index)].append(op)
    return dict(sorted(dialects.items(), key=lambda item: -sum(map(len, item[1].values()))))


def table_of_counts(dialects):
    rows = [["Dialect", "Ops", *KINDS], ["---", *["---:"] * (len(KINDS) + 1)]]
    for dialect, ops in dialects.items():
        counts = [len(ops[kind]) for kind in KINDS]
        rows.append([f"`{dialect}`", sum(counts), *[count or "" for count in counts]])
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def section(dialect, ops):
    lists = [
        fill(f"**{kind}:** {', '.join(names)}", WIDTH, break_long_words=False)
        for kind, names in ops.items()
        if names
    ]
    return "\n\n".join([f"## `{dialect}`", *lists]) + "\n"


def page_text():
    dialects = ops_by_dialect()
    sections = [section(dialect, ops) for dialect, ops in dialects.items()]
    return "\n".join([INTRODUCTION, table_of_counts(dialects), *sections])


if __name__ == "__main__":
    PAGE.write_text(page_text())
