"""Fades the senses that the corpus does not use, and lets those that it uses lead."""

from collections.abc import Collection, Iterator

import numpy as np

from ..editing.draft import Draft, Evidence
from ..model.knowledge import Kind, Knowledge
from ..model.pair_keys import Pairs, pair_keys
from ..model.pair_table import Origin
from ..model.relations import Relation
from ..scoring.model import StoredModel
from ..scoring.pair_scores import USUAL_ENOUGH
from ..scoring.spelling import letters_of
from ..scoring.term import Term
from ..work import Work
from .sense_evidence import SenseEvidence
from .usage import Usage

# Set by reading the results.
MIN_FIT = 0.55
_MIN_WEIGHT = 0.15  # of a word's evidence, under which nothing changes
_FADED_SCORES = (0, 0.3, MIN_FIT), (0.1, 0.25, 0.6)  # by the chance that a pair fits
_RECONSIDERED_FROM = 0.35
_RAISED_SCORES = (0, 0.25, 0.6, 1), (0, 0.5, 0.7, 0.9)  # by the chance that a pair fits in a listed sense
_LIKELY = 0.2
_LENIENCE = 4


def sense_evidence(draft: Draft, usage: Usage, spared: Collection[int], work: Work) -> Iterator[Evidence]:
    """Revises the senses of the corpus's words and their pairs. `spared` are terms to leave as they are."""
    base, knowledge, tables = draft.base, draft.base.parts.knowledge, draft.base.parts.context
    if not (knowledge and tables):
        return
    row_of = {term.id: row for row, term in reversed(list(enumerate(usage.readings))) if term.id >= 0}
    # A phrase seldom has a second sense, and a rare name's senses are mostly one, from several sources.
    words = {
        term: row
        for term, row in row_of.items()
        if usage.weights[row] >= _MIN_WEIGHT and usage.is_content[row] and usage.terms[row] == term
        if term < knowledge.term_count and " " not in base.vocabulary.keys[term] and term not in spared
    }
    if not words:
        return
    evidence, senses, usualness = SenseEvidence(base, knowledge, tables, usage, work), {}, {}
    for term, row in words.items():
        senses[term], fits = evidence.senses(row)
        old = base.resolver.senses(usage.readings[row])
        usualness[term] = dict(_usualness(old, senses[term], fits, usage.weights[row]))

    keys = _open_pairs(draft, knowledge, senses)
    now = draft.get(keys)
    before, is_meant = now.scores.copy(), np.zeros(len(keys), bool)
    for place, pair in enumerate(np.column_stack(Pairs.from_keys(keys)).tolist()):
        # The term of which the corpus says more decides.
        term = min((one for one in pair if one in words), key=words.__getitem__)
        row, other = words[term], base.resolver.of_id(sum(pair) - term)
        if other.id in spared or _are_spellings(base, usage.readings[row], other):
            continue
        fit = evidence.synonym(row, senses[term], other, row_of.get(other.id))
        its = usualness.get(other.id) or base.resolver.senses(other)
        shared = sum(chance * its.get(concept, 0) ** 0.5 for concept, chance in senses[term].items())
        is_meant[place] = fit >= MIN_FIT and shared >= _LIKELY
        # A pair that never passed for synonyms fits less in any sense. So it is given the benefit of the
        # doubt, as far as the word's old first sense is still in use.
        kept = next(iter(usualness[term].values()), 1.0) ** 0.5
        lenience = 1 + _LENIENCE * kept * (before[place] < base.threshold)
        # The base has already judged a pair in the senses that are usual for both.
        is_news = base.pair_scorer.shared_concept(usage.readings[row], other)[1] < USUAL_ENOUGH
        raised = np.interp(fit * shared * is_news, *_RAISED_SCORES)
        target = max(_faded(before[place], fit * lenience), raised)
        now.scores[place] += usage.weights[row] * (target - before[place])
    is_faded = now.scores < before
    now.origins[is_faded], now.relations[now.scores > before] = Origin.DOMAIN, Relation.NEAR_SYNONYM
    now.relations[is_faded & (now.relations >= Relation.NEAR_SYNONYM)] = Relation.RELATED
    is_new = (before < base.threshold) & (now.scores >= base.threshold)
    now.origins[is_new], now.in_lexicon[is_new] = Origin.CONTEXTS, False
    # A word that lost a synonym needs neighbours in its new sense, which may be one that no list has.
    lost = Pairs.from_keys(keys[(before >= base.threshold) & (now.scores < base.threshold)])
    offered = [
        (term, other)
        for term in np.intersect1d(lost, list(words)).tolist()
        for other in usage.terms[evidence.nearest(words[term])].tolist()
        if other != term
    ]
    # A pair in the sense that is meant joins the lists of neighbours, even if its score stays.
    yield Evidence(keys, now, usualness, offered).where(is_meant | (now.scores != before))


def _faded(score: float, fit: float) -> float:
    return score if fit >= MIN_FIT else min(score, float(np.interp(fit, *_FADED_SCORES)))


def _open_pairs(draft: Draft, knowledge: Knowledge, senses: dict[int, dict[int, float]]) -> np.ndarray:
    """The keys of the words' close pairs, and of those that name a likely sense. None that a user set."""
    named = [
        (term, other)
        for term, chances in senses.items()
        for concept, chance in chances.items()
        if chance >= _LIKELY
        for other in knowledge.members_of(concept)
        if term != other < knowledge.term_count
    ]
    stored = draft.pairs_of(np.array(list(senses)))
    is_close = (draft.get(stored).scores >= _RECONSIDERED_FROM) & (
        Pairs.from_keys(stored).rarer < len(draft.base)
    )
    keys = np.union1d(stored[is_close], pair_keys(*np.array(named, np.int64).reshape(-1, 2).T))
    now = draft.get(keys)
    return keys[
        np.isin(now.origins, [Origin.BASE, Origin.WORDS, Origin.DOMAIN]) & (now.relations != Relation.ANTONYM)
    ]


def _usualness(
    old: dict[int, float], chances: dict[int, float], fits: dict[int, float], weight: float
) -> Iterator[tuple[int, float]]:
    """The weighted geometric mean of each sense's usualness in the base and in the corpus."""
    best = max(chances.values(), default=1)
    for concept, chance in chances.items():
        here = chance / best * min(1, fits[concept] / MIN_FIT) ** 2
        yield concept, old[concept] ** (1 - weight) * here**weight


def _are_spellings(base: StoredModel, first: Term, second: Term) -> bool:
    """Those hold in every sense."""
    shared, knowledge = (
        base.resolver.senses(first).keys() & base.resolver.senses(second),
        base.parts.knowledge,
    )
    is_listed = knowledge is not None and Kind.SPELLING in knowledge.kinds[list(shared)]
    return is_listed or len({letters_of(term.key, base.vocabulary.language) for term in (first, second)}) == 1
