import random

import numpy as np
import pytest
from indexing import index_of

from spacy_relsim.corpus.phrases import INSIDE_TERM, PhraseTrie, _find_runs


def test_case_and_inflection_fold_but_forms_with_their_own_meaning_do_not(tmp_path):
    _, vocabulary = index_of(
        ["Mice ran. A mouse runs. Glasses of glass. Cytokines, cytokines, cytokine."], tmp_path
    )
    find = vocabulary.find
    assert find("MICE") == find("mouse") is not None
    assert find("running") == find("ran") is not None
    assert find("cytokines") == find("cytokine") is not None
    assert vocabulary.counts[find("mouse")] == 2
    assert len({find("glasses"), find("glass"), None}) == 3
    assert vocabulary.variant_groups[find("glasses")] == vocabulary.variant_groups[find("glass")]


def test_an_acronym_is_apart_only_from_an_ordinary_word(tmp_path):
    texts = [
        "In the US and NATO they aid us with AIDS.",
        "The U.S. aids NATO.",
        "BUY THIS SOFA NOW, a sofa.",
    ] * 5
    _, vocabulary = index_of(texts, tmp_path)
    find = vocabulary.find
    assert find("US") == find("U.S.") != find("us")
    assert find("AIDS") != find("aids") == find("aid")
    assert find("nato") == find("NATO") is not None
    assert vocabulary.names[find("nato")] == "NATO"
    assert find("SOFA") == find("sofa") is not None


def test_phrases_are_found_in_the_text_and_named_as_it_writes_them(tmp_path):
    texts = [
        f"The {word} had a heart attack. We took the {word} to New York. It was closely related to {word}."
        for word in ["man", "dog", "cat", "bird", "fish"]
    ]
    _, vocabulary = index_of(
        [*texts, "a heart", "two heart-attacks"], tmp_path, min_count=3, find_phrases=True
    )
    assert {name for name in vocabulary.names if " " in name} == {"heart attack", "New York"}
    assert vocabulary.counts[vocabulary.find("Heart Attacks")] == 6


def test_a_named_phrase_may_hold_stop_words_and_a_possessive(tmp_path):
    _, vocabulary = index_of(
        ["Alzheimer's disease is the state of affairs"],
        tmp_path,
        named=["Alzheimer’s disease", "state of affairs"],
    )
    assert {"Alzheimer's disease", "state of affairs"} <= set(vocabulary.names)


@pytest.mark.parametrize("seed", range(10))
def test_the_trie_marks_the_longest_match_from_the_left(seed):
    draw = random.Random(seed)
    phrases = {tuple(draw.choices(range(2, 5), k=draw.randint(2, 4))): 100 + number for number in range(8)}
    ids = [0, *draw.choices([0, 2, 3, 4, 2, 3, 4], k=200), 0]
    words = np.array([-1, -1, 2, 3, 4], np.int32)
    expected = []
    while len(expected) < len(ids):
        start = len(expected)
        match = max(
            (phrase for phrase in phrases if tuple(ids[start : start + len(phrase)]) == phrase),
            key=len,
            default=None,
        )
        expected += [phrases[match]] + [INSIDE_TERM] * (len(match) - 1) if match else [words[ids[start]]]
    assert PhraseTrie.of(phrases).mark(np.array(ids, np.int32), words, words).tolist() == expected


def test_runs_end_at_stop_words_punctuation_and_changes_of_case():
    # 0 break, 1 hyphen, 2 a stop word, 3 and 4 lower case, 5 and 6 capitalised
    content, words = np.array([[-1, -1, -1, 3, 4, 5, 6], [-1, -1, 2, 3, 4, 5, 6]], np.int32)
    ids = np.array([0, 3, 1, 4, 2, 3, 5, 6, 0, 3, 3, 3, 3, 3, 0, 4, 0], np.int32)
    runs, ends_clause = _find_runs(ids, content, words, np.arange(7) >= 5)
    assert runs.tolist() == [[3, 4, -1, -1], [5, 6, -1, -1]]
    assert ends_clause.tolist() == [0, 1]
