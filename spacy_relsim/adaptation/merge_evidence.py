"""Writes what the corpus says into the draft, in proportion to how strongly it says it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..classifier.predict import RelationClassifier
from ..editing.draft import Draft
from ..model.pair_keys import Pairs, pair_keys
from ..model.pair_table import Origin, PairRows
from ..model.relations import INVERSES, Relation
from .abbreviations import Definition
from .variants import Variant

_PRIOR_OF_LEXICON = 8.0
_DEFINED_SCORES = (0.55, 0.98)  # of the rarest sense of an abbreviation, and of its only one
_SURE_SYNONYM = 0.85
_VARIANT_SCORE = 0.96


def weigh_patterns(
    draft: Draft, first: np.ndarray, second: np.ndarray, said: PairRows, confidence: np.ndarray
) -> None:
    """`said` has `first` as each pair's rarer term, which in the draft it may not be."""
    keys, is_turned = pair_keys(first, second), first < second
    relations = np.where(is_turned, np.array(INVERSES)[said.relations], said.relations)
    said = replace(said, relations=relations, patterns=said.patterns ^ is_turned[:, None])
    now = draft.get(keys)
    prior = np.sqrt(now.snippets) + _PRIOR_OF_LEXICON * now.in_lexicon
    weight = RelationClassifier.from_model(draft.base).weight_of_text(said.snippets, confidence, prior)
    now.scores += weight * (said.scores - now.scores)
    wins = (weight > 0.5) | ~draft.is_stored(keys)
    for name in ("relations", "snippets", "relational", "patterns", "pattern_counts"):
        getattr(now, name)[wins] = getattr(said, name)[wins]
    now.in_lexicon[wins], now.origins[wins] = False, Origin.PATTERNS
    draft.put(keys, now)


def weigh_variants(draft: Draft, variants: Sequence[Variant]) -> None:
    keys = draft.add_pairs([variant[:2] for variant in variants])
    now = draft.get(keys)
    scores = _VARIANT_SCORE - (1 - np.array([variant.confidence for variant in variants])) / 4
    is_news = now.scores < draft.base.threshold
    now.scores, now.origins[is_news] = np.maximum(now.scores, scores), Origin.SPELLING
    draft.put(keys, now)


def weigh_definitions(draft: Draft, definitions: Sequence[Definition]) -> None:
    """A short form takes its long form's place: it gains that one's synonyms, and its own old ones fade."""
    definitions = sorted(definitions, key=lambda definition: -definition.times)
    keys = draft.add_pairs([definition[:2] for definition in definitions])
    short = draft.vocabulary.find_many([definition.short for definition in definitions])
    long = draft.vocabulary.find_many([definition.long for definition in definitions])
    times, short_first, shares = np.array([one[2:] for one in definitions]).reshape(-1, 3).T
    low, high = _DEFINED_SCORES
    scores = low + (high - low) * shares * times / (times + 0.3)
    scores = np.where(times > 1, scores.clip(draft.base.threshold + 0.02), scores)

    inherited: dict[int, float] = {}
    for own, score, term in zip(short.tolist(), scores.tolist(), long.tolist(), strict=True):
        # One word has too many senses to pass its synonyms on.
        if term < len(draft.base) and score >= _SURE_SYNONYM and " " in draft.vocabulary.keys[term]:
            for name, likeness in draft.base.similar(draft.vocabulary.names[term], 3):
                if likeness >= _SURE_SYNONYM:
                    key = int(pair_keys(np.array(own), draft.vocabulary.find_many([name]))[0])
                    inherited.setdefault(key, score * likeness)
    _fade(draft, short, times, np.array([*keys, *inherited], np.int64))
    _part_from_ordinary_words(draft, definitions)
    inherited_keys = np.array(list(inherited), np.int64)
    _raise(draft, inherited_keys, np.array(list(inherited.values())), draft.get(inherited_keys))

    now = draft.get(keys)
    texts = draft.base.parts.patterns.texts
    if (brackets := next((text for text in ("X ( Y )", "X ( Y") if text in texts), None)) is not None:
        code = 2 * texts.index(brackets)
        now.patterns[:, 0], now.patterns[:, 1] = code + (long < short), code + (short < long)
        now.pattern_counts[:] = 0
        now.pattern_counts[:, :2] = np.column_stack([times - short_first, short_first]).clip(max=255)
        now.snippets = np.maximum(now.snippets, times.clip(max=65535))
    now.in_lexicon[:], now.origins[:] = False, Origin.ABBREVIATION
    _raise(draft, keys, scores, now)


def _fade(draft: Draft, short: np.ndarray, times: np.ndarray, spared: np.ndarray) -> None:
    """Also what patterns said: beside a definition, they pair "CRP" with the "protein" that it follows."""
    keys = np.setdiff1d(draft.pairs_of(short), spared)
    now = draft.get(keys)
    defined = np.bincount(short, times, len(draft.vocabulary))
    strength = np.maximum(*(defined[side] for side in Pairs.from_keys(keys)))
    fades = (now.relations >= Relation.NEAR_SYNONYM) & (now.origins != Origin.SPELLING)
    fades &= now.origins != Origin.ABBREVIATION
    weight = np.where(now.origins == Origin.PATTERNS, 1, strength / (strength + 3))
    now.scores = np.minimum(now.scores, now.scores + weight * (0.3 - now.scores))
    now.relations[weight > 0.5], now.in_lexicon[weight > 0.5] = Relation.RELATED, False
    draft.put(keys[fades], now.take(fades))


def _part_from_ordinary_words(draft: Draft, definitions: Sequence[Definition]) -> None:
    """Where the base read "ALL" as "all", it took the definitions for evidence about that word."""
    find = draft.vocabulary.find
    pairs = [
        (short.lower(), long)
        for short, long, *_ in definitions
        if find(short.lower()) not in (None, find(short))
    ]
    keys = draft.add_pairs(pairs)
    now = draft.get(keys)
    is_mistaken = draft.is_stored(keys) & ~now.in_lexicon & (now.origins == Origin.BASE)
    now.scores, now.relations[:] = now.scores.clip(max=0.1), Relation.UNRELATED
    now.pattern_counts[:], now.snippets[:] = 0, 0
    draft.put(keys[is_mistaken], now.take(is_mistaken))


def _raise(draft: Draft, keys: np.ndarray, scores: np.ndarray, now: PairRows) -> None:
    now.origins[now.scores < draft.base.threshold] = Origin.ABBREVIATION
    now.origins[now.origins == Origin.PATTERNS] = Origin.ABBREVIATION
    now.scores, now.relations[:] = np.maximum(now.scores, scores), Relation.NEAR_SYNONYM
    draft.put(keys, now)
