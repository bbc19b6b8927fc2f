"""The domain's own equivalents. Each needs two witnesses, since siblings share their contexts too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..corpus.snippets import cooccurring_pairs
from ..embeddings.space import nearest_terms, unit
from ..model.context_tables import PARTS_OF_SPEECH
from ..model.knowledge import Kind
from ..model.pair_keys import Pairs, distinct, pair_keys
from ..model.relations import Relation
from ..model.vectors import UNIT
from ..scoring.model import StoredModel
from ..scoring.term import Term
from ..work import Work
from .usage import Usage
from .weights import Features, log_odds

_MIN_COUNT = 5
_NEAREST = 30
_WINDOW = 7
_MIN_CHANCE = 0.7
# The pairs that are asked about: the base's score, with these bonuses for contexts and a shared sense.
_CONTEXT_BONUS, _SENSE_BONUS, _MIN_SCORE, _MIN_SUPPORT = 0.3, 0.12, 0.45, 0.68
# Set by reading the results.
_MIN_WEIGHT = 0.15
_STEM_LETTERS = 4
_MIN_CLIPPED, _MIN_DROPPED = 3, 3
_MAX_CLIPPED_SHARE = 0.2  # in general text, of the uses of the whole word
_MIN_CLIPPING_COSINE = 0.25
_CLIPPING_CHANCE = 0.85
_NAMING = re.compile(r"[XY] (?:[,(] )?(?:[^\W\dXY]+ ){2,}[XY]")  # "X , also called Y"
_BRACKETS = re.compile(r"[XY] \( (?:\w+ )?[XY]")
_MIN_SCORE_IN_BRACKETS = 0.4


class Equivalent(NamedTuple):
    first: int  # a row of the `Usage`
    second: int
    chance: float


def find_equivalents(base: StoredModel, usage: Usage, work: Work) -> list[Equivalent]:
    """Terms that share their contexts, and are also near-synonyms in the base or a word and its clipping."""
    space, pairs = used_alike(base, usage, work)
    near = near_synonyms(base, usage, space, pairs)
    judged = (Equivalent(one, other, float(expit(log_odds("equivalent", own)))) for one, other, own in near)
    return [*_clippings(base, usage, space, pairs), *(one for one in judged if one.chance >= _MIN_CHANCE)]


def used_alike(base: StoredModel, usage: Usage, work: Work) -> tuple[np.ndarray, Pairs]:
    """The corpus's own space, and the pairs of plain terms that are near in it."""
    names, counts = usage.vocabulary.names, usage.index.counts
    is_plain = np.array(
        [base.vocabulary.language.is_plain(name) and name.replace(" ", "").isalpha() for name in names]
    )
    rows = np.flatnonzero(
        is_plain & usage.is_content & (counts >= _MIN_COUNT) & (usage.weights >= _MIN_WEIGHT)
    )
    space = unit(np.hstack(list(usage.spaces.values())))
    if len(rows) <= _NEAREST:
        return space, Pairs.from_keys(rows[:0])
    nearest, _ = nearest_terms(space[rows], _NEAREST, work.scoped("contexts"))
    return space, Pairs.from_keys(distinct(pair_keys(rows[:, None], rows[nearest])))


def is_named(patterns: list[str], base_score: float) -> bool:
    """Whether a pair's leading patterns give one term as a name for the other.

    Lists, tables and code also set two terms side by side, and the networks take some for synonyms.
    """
    if any(map(_NAMING.search, patterns)):
        return True
    return base_score >= _MIN_SCORE_IN_BRACKETS and any(map(_BRACKETS.search, patterns))


def _clippings(base: StoredModel, usage: Usage, space: np.ndarray, pairs: Pairs) -> Iterator[Equivalent]:
    """A clipping is the start of a word, and rarer than it in general text. A stem is commoner."""
    keys, best = usage.vocabulary.keys, dict[int, tuple[float, int]]()

    def general_count(key: str) -> int:
        term = base.vocabulary.id_of_key(key)
        return 0 if term is None else int(base.vocabulary.counts[term])

    for pair in np.column_stack(pairs).tolist():
        short, long = sorted(pair, key=keys.__getitem__)
        start, rest = keys[short], keys[long].removeprefix(keys[short])
        if rest == keys[long] or len(start) < _MIN_CLIPPED or len(rest) < _MIN_DROPPED or " " in keys[long]:
            continue
        whole = general_count(keys[long])
        is_compound = general_count(rest) > whole and len(rest) > _MIN_DROPPED
        is_word = _kinds(base, usage.readings[short])[Kind.VERB :].sum() > 0.5
        if not is_compound and not is_word and general_count(start) < _MAX_CLIPPED_SHARE * whole:
            best[short] = max(best.get(short, (0.0, 0)), (float(space[short] @ space[long]), long))
    for short, (cosine, long) in best.items():
        if cosine >= _MIN_CLIPPING_COSINE:
            yield Equivalent(short, long, _CLIPPING_CHANCE)


def near_synonyms(
    base: StoredModel, usage: Usage, space: np.ndarray, pairs: Pairs
) -> Iterator[tuple[int, int, Features]]:
    """Those of the base among `pairs`, with what tells whether they are synonyms here."""
    scorer, counts, slots = base.pair_scorer, usage.index.counts, usage.spaces["slot"]
    for rarer, commoner in np.column_stack(pairs).tolist():
        one, other = usage.readings[rarer], usage.readings[commoner]
        if not _MIN_SCORE <= (score := scorer.score(one, other)) < base.threshold:
            continue
        concept, usualness = scorer.shared_concept(one, other)
        support = _CONTEXT_BONUS * (space[rarer] @ space[commoner]) + _SENSE_BONUS * (concept is not None)
        relation = scorer.relation(one, other) or Relation.RELATED
        if score + support < _MIN_SUPPORT or relation in (Relation.SIBLING, Relation.ANTONYM):
            continue
        if not _may_stand_in(base, one, other):
            continue
        # Writers set siblings side by side, and choose between synonyms.
        met, times = cooccurring_pairs(usage.index, range(rarer, rarer + 1), _WINDOW)
        meetings = times[met.commoner == commoner].sum() / usage.index.costs[rarer]
        features = {
            "bias": 1,
            "cosine": scorer.vectors.dot(one.vector, other.vector) / UNIT**2,
            "slots": slots[rarer] @ slots[commoner],
            "usualness": usualness,
            "meetings": np.log(meetings + 0.01),
            "count": np.log(counts[rarer]),
            "near-synonym": relation == Relation.NEAR_SYNONYM,
            "ranked": relation in (Relation.BROADER, Relation.NARROWER),
        }
        yield rarer, commoner, features


def _may_stand_in(base: StoredModel, one: Term, other: Term) -> bool:
    """Not a word and its derivative, phrases with a shared word or a number, or two parts of speech."""
    words = [*one.key.split(" "), *other.key.split(" ")]
    if not (one.is_known and other.is_known) or len(set(words) - base.vocabulary.stop_words) < len(words):
        return False
    if one.key[:_STEM_LETTERS] == other.key[:_STEM_LETTERS] or one.key in other.key or other.key in one.key:
        return False
    return bool(np.minimum(_kinds(base, one), _kinds(base, other)).sum() >= 0.5)


def _kinds(base: StoredModel, term: Term) -> np.ndarray:
    """The share of each part of speech among a term's senses. A term without any is a noun."""
    shares, knowledge = np.eye(PARTS_OF_SPEECH)[Kind.NOUN] * 1e-3, base.parts.knowledge
    for concept, usualness in base.resolver.senses(term).items():
        if knowledge and knowledge.kinds[concept] <= Kind.NAME:
            shares[knowledge.kinds[concept] % PARTS_OF_SPEECH] += usualness
    return shares / shares.sum()
