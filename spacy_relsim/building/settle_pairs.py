"""Writes what concepts, spelling and words say of two terms into the table of pairs.

Scoring then needs one look-up for them, and the lists of neighbours follow.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..editing.draft import Draft, Evidence
from ..model.knowledge import Kind
from ..model.pair_keys import Pairs, distinct, pair_keys
from ..model.pair_table import Origin
from ..model.relations import Relation
from ..scoring.model import StoredModel
from ..scoring.pair_scores import USUAL_ENOUGH, Judged
from ..scoring.spelling import letters_of
from ..scoring.term import Term
from ..work import Work
from .neighbour_lists import neighbour_lists

# Tuned on SimVerb and MEN, and by reading pairs at the threshold.
_RECONSIDERED_FROM = 0.45
_RARE_SENSE = 0.12  # a joint usualness under which a shared sense makes no synonyms
_UNLISTED_FROM = 0.8  # the score from which the text alone makes synonyms of two dictionary words
_SQUEEZED_RANGE = (0.62, 0.695)
_PULL = 0.25  # of a shared sense's score on the classifier's
_ORIGINS = {"words": Origin.WORDS, "spelling": Origin.SAME_WORD}
_FAMILIAR_COUNT = 50  # the classifier knows little of a rarer word


def settle_pairs(model: StoredModel, work: Work) -> StoredModel:
    draft = Draft(model)
    keys = _candidates(model)
    rows, of_id = draft.get(keys), model.resolver.of_id
    terms = {term: of_id(term) for term in np.unique(Pairs.from_keys(keys)).tolist()}
    is_changed = np.zeros(len(keys), bool)
    for row, (rarer, commoner) in enumerate(
        zip(*(side.tolist() for side in Pairs.from_keys(keys)), strict=True)
    ):
        old = Judged(float(rows.scores[row]), "patterns", relation=Relation(rows.relations[row]))
        if (new := _settled(model, terms[rarer], terms[commoner], old)).score != old.score:
            is_changed[row], rows.scores[row] = True, new.score
            rows.relations[row] = old.relation if new.relation is None else new.relation
            rows.in_lexicon[row] |= new.basis == "lexicon"
            rows.origins[row] = _ORIGINS.get(new.basis, Origin.BASE)
    draft.merge([Evidence(keys, rows).where(is_changed)])
    settled = draft.finish(model.metadata)
    return StoredModel(replace(settled.parts, neighbours=neighbour_lists(settled, work)).to_contents())


def _candidates(model: StoredModel) -> np.ndarray:
    table, knowledge, size = model.parts.pairs, model.parts.knowledge, len(model.vocabulary)
    assert knowledge
    groups = [
        [entry for entry in knowledge.members_of(at) if entry < size] for at in range(len(knowledge.kinds))
    ]
    by_letters = defaultdict(list)
    for term, key in enumerate(model.vocabulary.keys):
        by_letters[letters_of(key)].append(term)
    pairs = np.array(
        [pair for group in (*groups, *by_letters.values()) for pair in combinations(group, 2)], np.int64
    ).reshape(-1, 2)
    stored = table.keys[table.scores(np.arange(len(table))) >= _RECONSIDERED_FROM]
    return distinct(np.concatenate([stored, pair_keys(*pairs.T)]))


def _settled(model: StoredModel, first: Term, second: Term, old: Judged) -> Judged:
    scorer, resolver, threshold, knowledge = (
        model.pair_scorer,
        model.resolver,
        model.threshold,
        model.parts.knowledge,
    )
    assert knowledge
    dot = scorer.vectors.dot(first.vector, second.vector)
    ruled = scorer.by_rules(first, second, dot, Judged(0.0, "vectors"))
    concept, usualness = scorer.shared_concept(first, second)
    is_variant = concept is not None and knowledge.kinds[concept] == Kind.SPELLING
    if is_variant and ruled.basis != "spelling" and _are_only_confused(model, first, second):
        ruled, usualness, is_variant = Judged(0.0, "vectors"), 0.0, False
    is_spelling = ruled.basis == "spelling" or is_variant
    words = resolver.words(first), resolver.words(second)
    if old.relation == Relation.ANTONYM and ruled.basis != "spelling":
        return old
    if ruled.relation == Relation.ANTONYM:  # the lists are loose, so they yield to a sure synonym
        return old if old.score >= threshold else scorer.by_rules(first, second, dot, old)
    if min(map(len, words)) > 1 and not is_spelling and scorer.marks_differ(*words):
        return (
            old._replace(score=min(old.score, _RECONSIDERED_FROM), relation=Relation.SIBLING)
            if old.score > _RECONSIDERED_FROM
            else old
        )
    if ruled.basis in ("spelling", "words") and ruled.score >= threshold:
        # A phrase that is a term may mean more than its words, so the classifier must not disagree.
        return ruled if ruled.score > old.score and (ruled.basis == "spelling" or old.score >= 0.55) else old
    are_plain = [model.vocabulary.language.is_plain(term.name) for term in (first, second)]
    is_plain = all(are_plain)
    are_dictionary_words = (
        is_plain and max(map(len, words)) == 1 and all(map(resolver.senses, (first, second)))
    )
    if usualness >= USUAL_ENOUGH:
        if are_dictionary_words and not is_spelling:
            score = old.score + _PULL * (ruled.score - old.score)
            is_unfamiliar = model.vocabulary.counts[first.id] < _FAMILIAR_COUNT
            return Judged(
                max(score, is_unfamiliar * (threshold + 0.01)), "lexicon", relation=Relation.NEAR_SYNONYM
            )
        if is_spelling:
            ruled = ruled._replace(basis="spelling")
        elif concept is not None and any(are_plain) != is_plain:
            ruled = ruled._replace(score=(ruled.score + max(old.score, threshold)) / 2)
        return ruled._replace(relation=Relation.NEAR_SYNONYM) if ruled.score > old.score else old
    # The classifier takes "quinidine" for a spelling of "quinine". A dictionary that has both would say so.
    look_alike = are_dictionary_words and first.key[:4] == second.key[:4]
    if (
        old.score < threshold
        or _are_initials(*words, model.vocabulary.stop_words)
        or (is_plain and usualness >= _RARE_SENSE)
    ):
        return old
    if is_plain and (
        _are_ranked(model, first, second)
        or (concept is None and old.score >= _UNLISTED_FROM and not look_alike)
    ):
        return old
    squeezed = float(np.interp(old.score, [threshold, 1], _SQUEEZED_RANGE))
    return Judged(squeezed, "patterns", relation=Relation.NEAR_SYNONYM if is_plain else Relation.RELATED)


def _are_only_confused(model: StoredModel, first: Term, second: Term) -> bool:
    """A dictionary lists "advise" as a misspelling of "advice", but each has senses that the other lacks."""
    assert model.parts.knowledge
    kinds = model.parts.knowledge.kinds
    one, other = (
        {c for c in model.resolver.senses(term) if kinds[c] <= Kind.NAME} for term in (first, second)
    )
    return bool(one and other) and one.isdisjoint(other)


def _are_ranked(model: StoredModel, first: Term, second: Term) -> bool:
    """WordNet files many synonyms one under the other, as "fridge" under "refrigerator"."""
    assert model.parts.knowledge
    one, other = (
        [one for one, share in model.resolver.senses(term).items() if share == 1] for term in (first, second)
    )
    broader = model.parts.knowledge.broader
    return bool({*broader[one].tolist()} & {*other} or {*broader[other].tolist()} & {*one})


def _are_initials(one: tuple[Term, ...], other: tuple[Term, ...], stop_words: frozenset[str]) -> bool:
    short, long = sorted((one, other), key=len)
    initials = (
        "".join(word.name[0] for word in long if word.key not in left_out) for left_out in ((), stop_words)
    )
    return len(short) == 1 < len(long) and short[0].key.casefold() in map(str.casefold, initials)
