import re

import numpy as np
import pytest
import toy_language
from toy_language import FAMILIES, TAUGHT, UNTAUGHT

from spacy_relsim.classifier.calibration import THRESHOLD, Calibration
from spacy_relsim.classifier.predict import RelationClassifier
from spacy_relsim.corpus import tokens
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import LabelledPair
from spacy_relsim.settings import Settings
from spacy_relsim.trainer import train
from spacy_relsim.training import fit_classifier
from spacy_relsim.training.pipeline import held_out_keys
from spacy_relsim.work import spill
from spacy_relsim.work.memory import Budget

PAIRS = [
    LabelledPair(first, second, Relation[label.upper()])
    for first, second, label in toy_language.training_rows()
]


def trained(**options):
    settings = options.pop("settings", Settings()).changed(fixed_cut=True)
    return train(toy_language.documents(), **{"pairs": PAIRS, "workers": 1, "settings": settings, **options})


def test_a_model_that_cannot_be_calibrated_ranks_but_calls_nothing_a_synonym(caplog):
    listed = LabelledPair(FAMILIES[0].word, FAMILIES[1].word, Relation.SYNONYM)
    model = train(toy_language.documents(), pairs=PAIRS, lexicon=[listed], workers=1)
    assert "finds no synonyms of its own" in caplog.text
    scores = model.score_matrix(words := [word for family in UNTAUGHT for word in family[:4]], words)
    assert np.triu(scores, 1).max() < model.threshold <= model.score(*listed[:2])
    assert all(model.score(*family[:2]) > model.score(family.word, family.antonym) for family in UNTAUGHT)


@pytest.mark.parametrize("relation", ["synonym", "antonym", "sibling", "broader"])
def test_it_tells_the_relations_of_words_that_it_was_not_taught(toy, relation):
    predicted = [toy.explain(family.word, getattr(family, relation)).relation for family in UNTAUGHT]
    assert predicted.count(relation) >= len(UNTAUGHT) - 1


def test_only_synonyms_reach_the_threshold(toy):
    for family in UNTAUGHT:
        assert [term for term, score in toy.similar(family.word) if score >= toy.threshold] == [
            family.synonym
        ]
        assert family.antonym not in dict(toy.similar(family.word, 1000))
        assert toy.explain(family.broader, family.word).relation == "narrower"


def test_the_patterns_can_be_left_out_to_measure_them(toy):
    without = trained(settings=Settings(use_clusters=False))
    assert toy.parts.clusters.votes.any()
    assert not without.parts.clusters.votes.any()


def test_each_pattern_can_be_its_own_cluster(toy):
    own = trained(settings=Settings(merge_patterns=False, max_patterns=300)).metadata.counts
    assert own["clusters"] == own["patterns"] == 300
    assert toy.metadata.counts["clusters"] < toy.metadata.counts["patterns"] / 2


@pytest.mark.parametrize("relation", toy_language.TEMPLATES)
def test_every_leading_pattern_is_a_template_of_the_relation_with_its_gap_marked(toy, relation):
    templates = [template.format("X", "Y") + " )" for template in toy_language.TEMPLATES[relation]]
    for family in UNTAUGHT:
        patterns = toy.explain(family.word, getattr(family, relation)).patterns
        assert patterns
        for text, _ in patterns:
            from_x = re.escape(text[text.index("X") :]).replace("…", r"\S+( \S+)?")
            assert any(re.search(from_x, template) for template in templates), text
    assert not toy.explain(family.word, family.topics[0]).patterns


def test_explanations_quote_the_patterns_of_the_relation(toy):
    family = UNTAUGHT[0]
    opposite = toy.explain(family.word, family.antonym)
    assert {"either", "rather", "than", "from", "to"} & set(" ".join(dict(opposite.patterns)).split())
    # Eq. 3 learns from synonyms alone, and opposites share so many of their patterns that they can tie.
    synonyms, siblings, broader = (
        np.mean([toy.explain(one.word, getattr(one, kind)).relational_score for one in UNTAUGHT])
        for kind in ("synonym", "sibling", "broader")
    )
    assert synonyms > max(siblings, broader) > 0


def test_the_model_depends_on_the_seed_but_not_on_workers_or_shards(monkeypatch):
    alone = trained()
    monkeypatch.setattr(tokens, "SHARD_CHARS", 50_000)
    sharded = trained()
    assert alone.to_bytes() == sharded.to_bytes()
    monkeypatch.setattr("spacy_relsim.corpus.snippets.OCCURRENCES_PER_TASK", 1_000)
    in_small_tasks = trained()
    assert in_small_tasks.to_bytes() == trained(workers=2).to_bytes()
    # Sums over other blocks round otherwise.
    pairs = [(family.word, other) for family in FAMILIES for other in family[1:5]]
    assert in_small_tasks.score_many(pairs) == pytest.approx(alone.score_many(pairs), abs=0.02)
    assert in_small_tasks.parts.patterns.shown == alone.parts.patterns.shown
    other = trained(settings=Settings(seed=1))
    assert not np.array_equal(other.parts.vectors.values, alone.parts.vectors.values)


def test_spilling_changes_nothing(monkeypatch):
    in_memory = trained()
    monkeypatch.setattr(Budget, "can_keep", lambda self, size: False)
    monkeypatch.setattr(spill, "_MAPPED_FROM", 1)
    assert trained(memory_limit="50GB").to_bytes() == in_memory.to_bytes()


def test_the_lexicon_overrules_the_text():
    first, second = UNTAUGHT[:2]
    lexicon = [
        LabelledPair(first.word, first.synonym, Relation.ANTONYM),
        LabelledPair(first.word, second.word),
        LabelledPair(second.word, second.synonym, Relation.UNRELATED),
        LabelledPair(first.word, "absent"),
    ]
    model = trained(lexicon=lexicon)
    assert (
        model.explain(first.word, first.synonym).relation,
        model.explain(first.word, second.word).basis,
    ) == ("antonym", "lexicon")
    assert model.score(first.word, second.word) >= model.threshold > model.score(first.word, first.synonym)
    assert model.score(second.word, second.synonym) <= 0.1
    assert model.score(first.word, "absent") >= model.threshold


def test_pretrained_vectors_bring_terms_together(toy):
    random = np.random.default_rng(0)
    vectors = {word: random.normal(size=20) for family in FAMILIES for word in family.topics}
    first, second = FAMILIES[0].topics[0], FAMILIES[1].topics[0]
    vectors[first] = vectors[second]

    def encoder(texts):
        return [vectors.setdefault(text, random.normal(size=20)) for text in texts]

    for source in ({"vectors": list(vectors.items())}, {"encoder": encoder}):
        assert trained(**source).score(first, second) > toy.score(first, second) + 0.2


def test_synonyms_alone_are_enough_to_train_on():
    model = trained(pairs=[pair for pair in PAIRS if pair.relation == Relation.SYNONYM])
    assert all(model.similar(family.word, 1)[0][0] == family.synonym for family in UNTAUGHT)


def test_held_out_pairs_are_never_examples(monkeypatch, toy):
    seen = []
    mine = fit_classifier.mine_patterns
    monkeypatch.setattr(
        fit_classifier,
        "mine_patterns",
        lambda index, examples, *rest: seen.append(examples.keys) or mine(index, examples, *rest),
    )
    holdout = [(other.upper(), family.word) for family in (*TAUGHT[:10], *UNTAUGHT) for other in family[1:5]]
    trained()
    trained(holdout=holdout)
    keys = held_out_keys(holdout, toy.vocabulary)
    assert np.isin(keys, seen[0]).sum() > 40  # the listed ones, and some drawn as negatives
    assert not np.isin(keys, seen[1]).any()


def test_calibration_puts_the_threshold_where_a_third_are_listed():
    random = np.random.default_rng(0)
    raw = random.uniform(0.5, 1.3, 50_000)
    is_synonym = random.random(len(raw)) < 1 / (1 + 2 * np.exp(-8 * (raw - 1.05)))
    calibration = Calibration.fit(raw, is_synonym)
    assert calibration.cut == pytest.approx(1.05, abs=0.01)
    at_cut = RelationClassifier({}, [], calibration=Calibration(0.9)).scores(None, np.arctanh([0.9]))
    assert at_cut == pytest.approx(THRESHOLD)
