"""What the corpus's abbreviations say of pairs, each in the sense that defined it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..editing.draft import Draft, Evidence
from ..model.pair_keys import Pairs, pair_keys
from ..model.pair_table import Origin, PairRows
from ..model.relations import Relation
from ..scoring.model import StoredModel
from ..scoring.term import Term
from .abbreviations import Definition
from .sense_evidence import Topics

# Set by reading the results.
_DEFINED_SCORES = (0.55, 0.98)  # of the rarest sense of an abbreviation, and of its only one
_SURE_SYNONYM = 0.85
_MIN_TOPIC_COSINE = 0.15  # of an inherited synonym with the words around the definitions
_FADED_SCORE = 0.3
_LASTING = [Origin.SPELLING, Origin.SAME_WORD, Origin.ABBREVIATION]
# The definitions that a short form's old senses count as, by the log of its count in the base.
_OLD_SENSES = (3, 4), (0.8, 3)


def definition_evidence(draft: Draft, definitions: Sequence[Definition]) -> Iterator[Evidence]:
    """A short form takes its long form's place: it gains that one's synonyms, and its own old ones fade."""
    definitions = sorted(definitions, key=lambda definition: -definition.times)
    short, long = np.array([list(map(draft.add, one[:2])) for one in definitions], np.int64).reshape(-1, 2).T
    keys = pair_keys(short, long)
    times, short_first, shares = np.array([one[2:5] for one in definitions]).reshape(-1, 3).T
    low, high = _DEFINED_SCORES
    scores = low + (high - low) * shares * times / (times + 0.3)
    scores = np.where(times > 1, scores.clip(draft.base.threshold + 0.02), scores)

    inherited: dict[int, float] = {}
    for row, other, likeness in _inherited(draft, definitions, scores):
        key = int(pair_keys(short[row], np.array(draft.add(other))))
        inherited.setdefault(key, scores[row] * likeness)
    yield _faded(draft, short, long, times, np.array([*keys, *inherited], np.int64))
    yield _parted_from_ordinary_words(draft, definitions)
    inherited_keys = np.array(list(inherited), np.int64)
    is_new = draft.base_scores(inherited_keys) < draft.base.threshold
    inherited_keys, likenesses = inherited_keys[is_new], np.array(list(inherited.values()))[is_new]
    now = draft.get(inherited_keys)
    now.in_lexicon[:], now.origins[:] = False, Origin.ABBREVIATION
    yield _raised(inherited_keys, likenesses, now)

    now = draft.get(keys)
    texts = draft.base.parts.patterns.texts
    if (brackets := next((text for text in ("X ( Y )", "X ( Y") if text in texts), None)) is not None:
        code = 2 * texts.index(brackets)
        now.patterns[:, 0], now.patterns[:, 1] = code + (long < short), code + (short < long)
        now.pattern_counts[:] = 0
        now.pattern_counts[:, :2] = np.column_stack([times - short_first, short_first]).clip(max=255)
        now.snippets = np.maximum(now.snippets, times.clip(max=65535))
    # A pair that the base listed is no news, though the text now defines it too.
    is_listed = draft.base_scores(keys) >= draft.base.threshold
    now.in_lexicon[:] = np.where(now.origins == Origin.ABBREVIATION, now.in_lexicon, is_listed)
    now.origins[:] = Origin.ABBREVIATION
    yield _raised(keys, scores, now)


def _inherited(
    draft: Draft, definitions: Sequence[Definition], scores: np.ndarray
) -> Iterator[tuple[int, str, float]]:
    """The long forms' synonyms that suit the words around their definitions, each with its row and score."""
    base = draft.base
    if not (base.parts.context and definitions):
        return
    topics = Topics(base, base.parts.context)
    for row, definition in enumerate(definitions):
        long = base.resolver.resolve(definition.long)
        # One word has too many senses to pass its synonyms on.
        if scores[row] < _SURE_SYNONYM or not long.is_known or " " not in long.key:
            continue
        around = (word for word in definition.context if word not in base.vocabulary.stop_words)
        known = [word for word in map(base.resolver.resolve, around) if word.is_known and len(word.key) > 2]
        topic = np.sum([topics.of(word) for word in known], axis=0)
        for other, likeness in base.neighbours.similar(long, 3):
            if draft.vocabulary.id_of_key(other.key) is None:  # too obscure for either corpus
                continue
            words = [word for word in base.resolver.words(other) if word.key not in long.key.split(" ")]
            fit = min((topics.of(word) @ topic for word in words or [other]), default=0) if known else 0
            if likeness >= _SURE_SYNONYM and fit >= _MIN_TOPIC_COSINE * np.linalg.norm(topic):
                yield row, other.name, likeness


def _faded(
    draft: Draft, short: np.ndarray, long: np.ndarray, times: np.ndarray, spared: np.ndarray
) -> Evidence:
    """Also what patterns said: beside a definition, they pair "CRP" with the "protein" that it follows."""
    base, size = draft.base, len(draft.vocabulary)
    defined = np.bincount(short, times, size)
    counts = np.pad(base.vocabulary.counts, (0, size - len(base)))
    weights = defined / (defined + np.interp(np.log10(counts + 1), *_OLD_SENSES))
    meant: dict[int, set[int]] = {}  # the concepts that each short form was defined as
    for own, term in zip(short.tolist(), long.tolist(), strict=True):
        meant.setdefault(own, set()).update(_shared_concepts(base, draft.in_base(own), draft.in_base(term)))
    usualness = {}
    for own, concepts in meant.items():
        # The base may have read "ALL" as "all", which keeps its senses.
        if (read := draft.in_base(own)).key == draft.vocabulary.keys[own] and read.entry >= 0:
            senses, kept = base.resolver.senses(read), (1 - weights[own]) ** 3
            faded = {one: share * kept for one, share in senses.items()}
            usualness[read.entry] = faded | dict.fromkeys(concepts, 1.0)

    keys = np.setdiff1d(draft.pairs_of(short), spared)
    now = draft.get(keys)
    fades = (now.relations >= Relation.NEAR_SYNONYM) & ~np.isin(now.origins, _LASTING)
    for place in np.flatnonzero(fades).tolist():
        pair = [int(side) for side in Pairs.from_keys(keys[place])]
        shared = _shared_concepts(base, *map(draft.in_base, pair))
        fades[place] = not any(shared & meant.get(term, set()) for term in pair)
    is_from_text = np.isin(now.origins, [Origin.PATTERNS, Origin.CONTEXTS])
    weight = np.where(is_from_text, 1, np.maximum(*(weights[side] for side in Pairs.from_keys(keys))))
    now.scores = np.minimum(now.scores, now.scores + weight * (_FADED_SCORE - now.scores))
    now.relations[weight > 0.5], now.in_lexicon[weight > 0.5] = Relation.RELATED, False
    now.origins[~is_from_text] = Origin.DOMAIN
    return Evidence(keys, now, usualness).where(fades)


def _shared_concepts(base: StoredModel, first: Term, second: Term) -> set[int]:
    return base.resolver.senses(first).keys() & base.resolver.senses(second).keys()


def _parted_from_ordinary_words(draft: Draft, definitions: Sequence[Definition]) -> Evidence:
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
    return Evidence(keys, now).where(is_mistaken)


def _raised(keys: np.ndarray, scores: np.ndarray, now: PairRows) -> Evidence:
    now.scores, now.relations[:] = np.maximum(now.scores, scores), Relation.NEAR_SYNONYM
    return Evidence(keys, now)
