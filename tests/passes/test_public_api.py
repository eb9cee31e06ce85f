"""The built-in passes need nothing that a user's pass cannot have."""

import ast
import re
from collections import namedtuple
from fractions import Fraction
from pathlib import Path

import symshape

ROOT = Path(__file__).parents[2]
PASSES = ROOT / "symshape/passes"
PACKAGES = ("symshape", "infer_rules", "constraints")
PYTHON_TYPES = object, str, list, dict, set, Fraction, namedtuple("Record", ())
PYTHON_MEMBERS = {name for kind in PYTHON_TYPES for name in dir(kind)}


def nodes(folder, *kinds):
    trees = [ast.parse(path.read_text()) for path in folder.rglob("*.py")]
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kinds)]


def test_the_passes_import_only_public_names():
    names = [alias.name for node in nodes(PASSES, ast.Import) for alias in node.names]
    for node in nodes(PASSES, ast.ImportFrom):
        assert not node.level
        names += [f"{node.module}.{alias.name}" for alias in node.names]
    ours = {name for name in names if name.partition(".")[0] in PACKAGES}
    from_outside = {name for name in ours if not name.startswith("symshape.passes.")}
    assert from_outside and from_outside <= {f"symshape.{name}" for name in symshape.__all__}


def test_the_passes_use_only_members_that_the_manual_shows():
    """Members are matched by name. One that the passes define themselves needs no entry."""
    attributes = nodes(PASSES, ast.Attribute)
    own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    for owner in nodes(PASSES, ast.ClassDef, ast.Module):
        own |= {node.name for node in owner.body if isinstance(node, ast.FunctionDef)}
        own |= {node.target.id for node in owner.body if isinstance(node, ast.AnnAssign)}
        assigned = [x for node in owner.body if isinstance(node, ast.Assign) for x in node.targets]
        own |= {x.id for x in assigned if isinstance(x, ast.Name)}
    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md") if path.stem != "ops")
    prose = re.sub(r"```.*?```", "", manual, flags=re.DOTALL)
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", prose))))
    used = {node.attr for node in attributes} - set(symshape.DType.__members__)
    assert "replace_all_uses" in used
    assert used - own - shown - PYTHON_MEMBERS == set()
