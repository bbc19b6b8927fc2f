import re
from pathlib import Path

import pytest

from spacy_relsim.lang import get_language

ENGLISH, NEUTRAL = get_language("en"), get_language("nl")


@pytest.mark.parametrize(
    ("rule", "text", "english", "neutral"),
    [
        ("bare", "an Bord", "Bord", "an Bord"),
        ("bare", "auto's", "auto", "auto's"),
        ("words", "auto's huren", ["auto", "'s", "huren"], ["auto's", "huren"]),
        ("is_mark", "not", True, False),
        ("is_mark", "12", True, True),
        ("acronym_in", "CDs", "CD", None),
        ("is_plural", "huis", True, False),
        ("tokens", "don't", ["do", "n't"], ["don", "'t"]),
    ],
)
def test_only_english_gets_english_rules(rule, text, english, neutral):
    assert (getattr(ENGLISH, rule)(text), getattr(NEUTRAL, rule)(text)) == (english, neutral)


@pytest.mark.parametrize("code", ["xx", "..", "en/../en", "rules"])
def test_a_language_without_a_folder_has_no_endings_or_lists(code):
    assert not list(get_language(code).stems("koning")) and not get_language(code).file("pairs.tsv.xz")


def test_no_code_outside_lang_asks_whether_a_model_is_english():
    root = Path(__file__).parents[3]
    sources = [path for name in ("spacy_relsim", "es_expander") for path in (root / name).rglob("*.py")]
    assert len(sources) > 100
    assert not [path.name for path in sources if re.search(r'lang [!=]= "en"', path.read_text("utf-8"))]
