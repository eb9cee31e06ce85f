from infer_rules.core.registry import all_rules
from tests.rules.harness import CHECKED, DOCUMENTED, import_all_tests
from tests.rules.ops_page import PAGE, page_text


def test_every_rule_has_a_test():
    import_all_tests()
    ours = {r.name for r in all_rules() if r.function.__module__.startswith("infer_rules.")}
    assert sorted(ours - CHECKED.keys() - DOCUMENTED) == []


def test_the_page_of_ops_is_current():
    assert PAGE.read_text() == page_text(), "run: python -m tests.rules.ops_page"
