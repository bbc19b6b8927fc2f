"""What patterns, shared contexts and spellings say of pairs, in proportion to how strongly they say it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..classifier.predict import RelationClassifier
from ..editing.draft import Draft, Evidence
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin, PairRows
from ..model.relations import INVERSES, Relation
from .equivalents import Equivalent, is_named
from .usage import Usage
from .variants import Variant

_PRIOR_OF_LEXICON = 8.0
_UNNAMED_SCORE = 0.45  # at most, for a pair that the patterns alone take for synonyms
_EQUIVALENT_SCORES = (0.6, 1), (0.72, 0.92)  # by their chance
_VARIANT_SCORE = 0.96


def pattern_evidence(
    draft: Draft, first: np.ndarray, second: np.ndarray, said: PairRows, confidence: np.ndarray
) -> Iterator[Evidence]:
    """`said` has `first` as each pair's rarer term, which in the draft it may not be."""
    keys, is_turned = pair_keys(first, second), first < second
    relations = np.where(is_turned, np.array(INVERSES)[said.relations], said.relations)
    patterns = said.patterns ^ is_turned[:, None]
    said = replace(said, scores=said.scores.copy(), relations=relations, patterns=patterns)
    now = draft.get(keys)
    threshold, texts = draft.base.threshold, draft.base.parts.patterns.texts
    before = draft.base_scores(keys)
    for row in np.flatnonzero(said.scores > _UNNAMED_SCORE).tolist():
        leading = [texts[code // 2] for code in said.patterns[row, said.pattern_counts[row] > 0].tolist()]
        if said.relations[row] >= Relation.NEAR_SYNONYM and not is_named(leading, before[row]):
            said.scores[row] = min(said.scores[row], max(now.scores[row], _UNNAMED_SCORE))
            said.relations[row] = max(Relation.RELATED, now.relations[row])
    prior = np.sqrt(now.snippets) + _PRIOR_OF_LEXICON * now.in_lexicon
    weight = RelationClassifier.from_model(draft.base).weight_of_text(said.snippets, confidence, prior)
    is_open = (before < threshold) | draft.is_stored(keys)  # what knowledge or words give stays theirs
    now.scores += weight * (said.scores - now.scores)
    wins = (weight > 0.5) | ~draft.is_stored(keys)
    for name in ("relations", "snippets", "relational", "patterns", "pattern_counts"):
        getattr(now, name)[wins] = getattr(said, name)[wins]
    is_news = wins & ((before < threshold) | (now.scores < threshold)) & (now.origins != Origin.DOMAIN)
    now.in_lexicon[is_news], now.origins[is_news] = False, Origin.PATTERNS
    yield Evidence(keys, now).where(is_open)


def context_evidence(draft: Draft, usage: Usage, equivalents: Sequence[Equivalent]) -> Iterator[Evidence]:
    """Raises the pairs that are not synonyms yet, unless a user's lexicon ruled on them."""
    first, second = np.array([one[:2] for one in equivalents], np.int64).reshape(-1, 2).T
    keys = pair_keys(usage.terms[first], usage.terms[second])
    now = draft.get(keys)
    is_news = np.maximum(now.scores, draft.base_scores(keys)) < draft.base.threshold
    is_news &= now.origins != Origin.LEXICON
    now.scores = np.interp([one.chance for one in equivalents], *_EQUIVALENT_SCORES)
    now.in_lexicon[:], now.origins[:] = False, Origin.CONTEXTS
    yield Evidence(keys, now).where(is_news)


def spelling_evidence(draft: Draft, variants: Sequence[Variant]) -> Iterator[Evidence]:
    """Raises the pairs that are not synonyms yet."""
    ids = np.array([list(map(draft.add, variant[:2])) for variant in variants], np.int64).reshape(-1, 2)
    keys = pair_keys(*ids.T)
    now = draft.get(keys)
    scores = _VARIANT_SCORE - (1 - np.array([variant.confidence for variant in variants])) / 4
    is_news = draft.base_scores(keys) < draft.base.threshold
    now.scores = np.maximum(now.scores, scores)
    now.in_lexicon[is_news], now.origins[is_news] = False, Origin.SPELLING
    now.origins[~is_news & (now.origins != Origin.SPELLING)] = Origin.SAME_WORD
    yield Evidence(keys, now)
