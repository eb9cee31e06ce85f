"""Only a format's own code names that format or its ops. Prose may name it anywhere."""

import ast
import re
from pathlib import Path

from infer_rules.core.registry import all_rules
from symshape.formats.registry import BUILT_IN

ROOT = Path(__file__).parents[2]
MAY_NAME_A_FORMAT = (
    *[f"symshape/formats/{name}/" for name in BUILT_IN],
    "symshape/formats/registry.py",  # the list of built-in formats
    "symshape/passes/onnxruntime/",  # the targets of simplify
    "symshape/passes/compilers/",
    "symshape/compat.py",  # the stand-in for onnxruntime's script
    "symshape/testing/programs/",  # random programs, spelled in each format
    "symshape/__init__.py",  # these two export the decorators and the strategies
    "symshape/testing/__init__.py",
)
IR_OPS = {"builtin.combine"}  # the Builder packs a list of values with it, in any dialect
# "onnxruntime" is also the name of a target of simplify.
TARGET = re.compile(r"onnxruntime$|symshape\.passes\.onnxruntime\b")
LISTS_TARGETS = ("symshape/writing/simplification.py", "symshape/passes/pipelines.py")
FORMAT = re.compile("|".join(BUILT_IN), re.IGNORECASE)


def words_of(code):
    """Each identifier, and each string that is no sentence."""
    for node in ast.walk(ast.parse(code)):
        for _, field in ast.iter_fields(node):
            if isinstance(field, str) and " " not in field:
                yield field


def named_in(code, ops):
    return sorted({word for word in words_of(code) if FORMAT.search(word) or word in ops})


def test_shared_code_names_no_format():
    ops = {rule.name for rule in all_rules() if rule.is_builtin} - IR_OPS
    folders = "symshape", "infer_rules/core", "constraints"
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    found = [
        (name, word)
        for path in files
        if not (name := path.relative_to(ROOT).as_posix()).startswith(MAY_NAME_A_FORMAT)
        for word in named_in(path.read_text(), ops)
        if not (name in LISTS_TARGETS and TARGET.match(word))
    ]
    assert len(files) > 100 and not found


def test_the_search_finds_names_and_passes_over_prose():
    code = 'from a.onnx import b\nif x == "builtin.call" or is_paddle: f("an ONNX file")'
    assert named_in(code, {"builtin.call"}) == ["a.onnx", "builtin.call", "is_paddle"]
