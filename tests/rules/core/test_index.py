import subprocess
import sys


def test_an_op_that_shares_another_ops_rule_is_found_on_its_own():
    """The index names the module of a rule's function, so that module must also register it."""
    script = "from infer_rules.core.registry import find_rule as f; print(f('com.microsoft.Trilu'))"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "com.microsoft.Trilu-1"
