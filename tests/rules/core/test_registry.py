import json
import subprocess
import sys

from infer_rules.core import registry
from infer_rules.dialects import onnx_name


def test_an_op_gets_the_rule_of_its_opset():
    assert registry.find_rule("onnx.Multinomial", 6) is None
    assert registry.find_rule("onnx.Multinomial", 13).since == 7
    assert registry.find_rule("paddle.relu_") is registry.find_rule("paddle.relu")


def test_no_op_has_two_rules():
    registry.all_rules()
    assert not registry.duplicates


def test_an_in_place_variant_is_in_the_module_of_its_op():
    modules = {rule.name: rule.function.__module__ for rule in registry.all_rules()}
    variants = [name for name in modules if name.endswith("_") and name[:-1] in modules]
    assert variants and all(modules[name] == modules[name[:-1]] for name in variants)


def test_the_index_is_current():
    hint = "run: python -m infer_rules.core"
    assert registry.INDEX_FILE.read_text() == registry.index_text(), hint


def test_every_onnx_op_has_a_rule_at_each_of_its_versions():
    import onnx

    lacking = {
        schema.name
        for schema in onnx.defs.get_all_schemas_with_history()
        for version in [max(schema.since_version, 7 if not schema.domain else 1)]
        if not schema.deprecated
        and not registry.find_rule(onnx_name(schema.domain, schema.name), version)
    }
    assert not lacking


def test_importing_and_inferring_load_only_what_is_needed():
    code = """
import sys, symshape
build = symshape.Builder()
build.op("paddle.nanmedian", build.input("x", ["n", 3]))
symshape.infer(build.program).to_json()
heavy = {"sympy", "networkx", "numpy", "onnx", "msgspec", "rich", "infer_rules.random.multinomial"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_importing_loads_nothing_and_every_public_name_is_found():
    code = """
import sys, symshape
assert not {"constraints", "infer_rules"} & set(sys.modules)
from symshape import *
assert all(name in dir(symshape) and name in globals() for name in symshape.__all__)
assert not hasattr(symshape, "broadcastable")
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_op_without_a_rule_loads_no_rules():
    code = """
import sys
from infer_rules.core.registry import find_rule
assert find_rule("aten.no_such_op") is None and "infer_rules.random.multinomial" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_index_leads_from_each_op_to_its_module():
    modules = json.loads(registry.INDEX_FILE.read_text())
    for module, names in modules.items():
        assert {registry._module_of(name) for name in names} == {module}
        assert registry._module_of(module) is None
