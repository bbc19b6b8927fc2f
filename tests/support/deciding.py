"""Decisions for a model, without a file."""

from spacy_relsim.decisions.lines import parse_lines
from spacy_relsim.decisions.pairs import rules_of


def rules(*lines):
    return [rule for _, rule in parse_lines(list(lines), "the test", {})]


def decided(model, decisions):
    """Each is a `Decision`, or a line of a decisions file."""
    found = [rules(one) if isinstance(one, str) else rules_of([one], "test") for one in decisions]
    return model.with_overlay(model.overlay.changed([rule for own in found for rule in own]))
