"""Gives each close pair of terms its final score: by its label, or by trees that were fitted to the labels.

Scoring then needs one look-up for them, and the lists of neighbours follow.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..editing.draft import Draft, Evidence
from ..labels.labelled import Labelled
from ..model.pair_keys import Pairs, contains, distinct, pair_keys, rows_of
from ..model.pair_table import Origin, PairRows
from ..model.relations import Relation
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..scoring.spelling import letters_of
from ..work import Work
from . import boosting
from .labels import USUAL_FROM, is_same
from .neighbour_lists import neighbour_lists
from .pair_features import pair_features

# Tuned on held-out labels, SimVerb and MEN.
TRUSTED_FROM = 0.8  # the chance from which an unlabelled pair is called the same
_RECONSIDERED_FROM = 0.45
_GRADES = np.array([0.3, 0.3, 0.35, 0, 0.55, 0.55, 0.65, 0.9, 0.42])  # of each relation, and then of the next
_IN_A_RARE_SENSE = len(Relation)
_SHARE_OF_GRADE = 0.5  # beside the classifier's score
_OF_OPPOSED, _OF_OPPOSITES = (
    0.55,
    0.35,
)  # what is left of a score, if it is only listed so and if it is confirmed
_OPPOSITE_FROM = 0.3
_SQUEEZED_FROM = 0.55
_HIGHEST = 0.97
_RANGES: dict[int, tuple[float, float]] = {  # of the score of a labelled pair
    Relation.UNRELATED: (0, 0.1),
    Relation.RELATED: (0, 0.42),
    Relation.SIBLING: (0.2, 0.44),
    Relation.ANTONYM: (0, 0.15),
    Relation.BROADER: (0.35, 0.62),
    Relation.NARROWER: (0.35, 0.62),
    Relation.NEAR_SYNONYM: (0.5, 0.68),
    Relation.SYNONYM: (0.82, _HIGHEST),
    _IN_A_RARE_SENSE: (0.46, 0.5),
}


def settle_pairs(
    model: StoredModel,
    spaces: Mapping[str, np.ndarray],
    certain: Sequence[LabelledPair],
    labels: Sequence[LabelledPair],
    work: Work,
) -> StoredModel:
    """`labels` outrank a glossary's `certain` pairs. The model's vectors were made from `spaces`."""
    model = _with_terms_of([*certain, *labels], model)
    own, listed = (Labelled.of(pairs, model.vocabulary) for pairs in (labels, certain))
    draft, keys = Draft(model), distinct(np.concatenate([_candidates(model), own.keys, listed.keys]))
    rows, before = draft.get(keys), draft.get(keys)
    features = pair_features(model, Pairs.from_keys(keys), rows, spaces, own)
    # A glossary's pairs and the added terms' were chosen by their labels, so they would mislead.
    taught = own.take(~contains(listed.keys, own.keys) & (own.pairs.rarer < model.metadata.trained_terms))
    chances = relation_chances(features, rows_of(keys, taught.keys), taught, model.threshold)
    chances[features["are lumped"] > 0] = np.eye(len(_GRADES))[_IN_A_RARE_SENSE]
    sureness = np.maximum(chances[:, Relation.SYNONYM], features["shared"])
    _score(rows, chances, _is_opposed(features), model.threshold)
    rows.in_lexicon |= (rows.scores >= model.threshold) & (features["usualness"] > 0)
    for known in (listed, own):
        _hold_to(known, rows_of(keys, known.keys), sureness, rows)
    rows.origins[:] = np.where(rows.scores >= model.threshold, features["origin"], Origin.BASE)
    is_changed = (np.abs(rows.scores - before.scores) > 0.03) | (rows.relations > Relation.RELATED)
    draft.merge([Evidence(keys, rows).where(is_changed | draft.is_stored(keys))])
    settled = draft.finish(model.metadata)
    neighbours = neighbour_lists(settled, distinct(np.concatenate([own.keys, listed.keys])), work)
    return StoredModel(replace(settled.parts, neighbours=neighbours).to_contents())


def relation_chances(
    features: boosting.Columns, places: np.ndarray, taught: Labelled, threshold: float
) -> np.ndarray:
    """A row for each pair, with the chance of each relation. `taught` are the pairs at `places`."""
    chances = np.zeros((len(features["scores"]), len(_GRADES)), np.float32)
    if len(places) >= boosting.MIN_LABELS:
        table = boosting.table_of(features)
        trees = boosting.fitted(table[places], _usual_relations(taught))
        chances[:, trees.classes_] = trees.predict_proba(table)
        return chances
    best = np.maximum(features["scores"], features["ruled"]) * ~_is_opposed(features)
    same = np.interp(best, (_RECONSIDERED_FROM, threshold, 1), (0, TRUSTED_FROM, 1))
    others = np.where(
        _is_opposed(features), Relation.ANTONYM, features["relations"].clip(max=Relation.NEAR_SYNONYM)
    )
    chances[np.arange(len(same)), others], chances[:, Relation.SYNONYM] = 1 - same, same
    return chances


def _is_opposed(features: boosting.Columns) -> np.ndarray:
    """By the classifier or a dictionary, both of which take many siblings for opposites."""
    return (features["relations"] == Relation.ANTONYM) | (features["is opposed"] > 0)


def _usual_relations(known: Labelled) -> np.ndarray:
    is_rare = (known.relations == Relation.SYNONYM) & (known.weights < USUAL_FROM)
    return np.where(is_rare, _IN_A_RARE_SENSE, known.relations)


def _score(rows: PairRows, chances: np.ndarray, is_opposed: np.ndarray, threshold: float) -> None:
    """From the threshold up, the score is a synonym's chance, rescaled. Below it, nearness counts too."""
    same, is_opposite = (
        chances[:, Relation.SYNONYM],
        is_opposed & (chances[:, Relation.ANTONYM] >= _OPPOSITE_FROM),
    )
    near = rows.scores + _SHARE_OF_GRADE * (chances @ _GRADES - rows.scores)
    near = np.interp(near, (0, _SQUEEZED_FROM, 0.92), (0, _SQUEEZED_FROM, threshold - 0.005))
    near *= np.select([is_opposite, is_opposed], [_OF_OPPOSITES, _OF_OPPOSED], 1)
    rows.scores = np.where(
        same >= TRUSTED_FROM, np.interp(same, (TRUSTED_FROM, 1), (threshold + 0.01, _HIGHEST)), near
    )
    # The labels say little of a relation that the classifier could read from the text.
    others = np.array(
        [Relation.RELATED, Relation.SIBLING, Relation.BROADER, Relation.NARROWER, Relation.NEAR_SYNONYM]
    )
    is_open = is_opposed | ~np.isin(rows.relations, [Relation.SIBLING, Relation.BROADER, Relation.NARROWER])
    chances[:, Relation.NEAR_SYNONYM] += same + chances[:, _IN_A_RARE_SENSE]
    rows.relations[is_open] = others[chances[is_open][:, others].argmax(axis=1)]
    rows.relations[is_opposite] = Relation.ANTONYM


def _hold_to(known: Labelled, places: np.ndarray, sureness: np.ndarray, rows: PairRows) -> None:
    relations = _usual_relations(known)
    low, high = np.array([_RANGES[relation] for relation in range(len(_GRADES))])[relations].T
    of_synonyms = low + (high - low) * sureness[places]
    rows.scores[places] = np.where(
        relations == Relation.SYNONYM, of_synonyms, rows.scores[places].clip(low, high)
    )
    rows.relations[places], rows.in_lexicon[places] = (
        np.where(relations == _IN_A_RARE_SENSE, Relation.NEAR_SYNONYM, relations),
        True,
    )


def _with_terms_of(pairs: Sequence[LabelledPair], model: StoredModel) -> StoredModel:
    """Adds those that the table needs: to mend a score, or to offer a synonym for a term that it has."""
    draft, resolve = Draft(model), model.resolver.resolve
    for pair in pairs:
        one, other = map(resolve, pair[:2])
        is_right = is_same(pair) == (model.pair_scorer.score(one, other) >= model.threshold)
        if not is_right or (is_same(pair) and max(one.id, other.id) >= 0):
            draft.add_pairs([pair[:2]])
    return draft.finish(model.metadata)


def _candidates(model: StoredModel) -> np.ndarray:
    table, knowledge, size = model.parts.pairs, model.parts.knowledge, model.metadata.trained_terms
    assert knowledge
    groups = [
        [entry for entry in knowledge.members_of(at) if entry < size] for at in range(len(knowledge.kinds))
    ]
    by_letters = defaultdict(list)
    for term, key in enumerate(model.vocabulary.keys[:size]):
        by_letters[letters_of(key, model.vocabulary.language)].append(term)
    pairs = [pair for group in (*groups, *by_letters.values()) for pair in combinations(group, 2)]
    rows = table.to_rows()
    stored = table.keys[(rows.scores >= _RECONSIDERED_FROM) | (rows.relations == Relation.ANTONYM)]
    return np.concatenate([stored, pair_keys(*np.array(pairs, np.int64).reshape(-1, 2).T)])
