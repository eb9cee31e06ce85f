"""Putting a wrong rule in a right one's place, for one test."""

from infer_rules.core import registry


def plant_rule(monkeypatch, name, function):
    """The function takes the op's first operand."""
    right = registry.find_rule(name)
    first = right.info.params[0].name

    def wrong(ctx, **arguments):
        return function(ctx, arguments[first])

    planted = registry.Rule(name, right.info, wrong, since=right.since)
    monkeypatch.setitem(registry._rules[name], right.since, planted)
