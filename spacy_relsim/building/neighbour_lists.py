"""Makes the lists of neighbours follow the final scores, without terms that could never stand in."""

import numpy as np

from ..embeddings.space import nearest_terms, unit
from ..model.context_tables import PARTS_OF_SPEECH
from ..model.knowledge import Kind
from ..model.pair_keys import contains, pair_keys
from ..model.relations import Relation
from ..scoring.model import StoredModel
from ..scoring.spelling import letters_of
from ..work import Work

# Set by reading first neighbours.
_FAMILIAR_COUNT, _MAX_RARITY = 150, 30
_EVERYDAY_COUNT = 500
_USUAL_KIND_FROM = 0.2
_SPARE_TERMS = 40
_ANY_KIND = (1 << PARTS_OF_SPEECH) - 1


def neighbour_lists(model: StoredModel, labelled: np.ndarray, work: Work) -> np.ndarray:
    """The lists that the model has, less what is passed over, and filled up with the nearest vectors.

    `labelled` are keys of pairs. A synonym among them is never passed over.
    """
    listed, vocabulary, table = model.parts.neighbours, model.vocabulary, model.parts.pairs
    nearest = np.array(nearest_terms(unit(model.parts.vectors.values), _SPARE_TERMS, work)[0])
    others = np.hstack([listed, nearest])
    owners = np.broadcast_to(np.arange(len(listed))[:, None], others.shape)
    pairs = owners.ravel(), others.clip(0).ravel()
    scores = model.pair_scorer.scores_of_ids(*pairs).reshape(others.shape)
    rows = table.find_many(*pairs).reshape(others.shape)
    is_synonym, is_listed = scores >= model.threshold, np.arange(others.shape[1]) < listed.shape[1]

    counts, keys, kinds = vocabulary.counts, vocabulary.keys, _usual_kinds(model)
    is_name = np.array(list(map(vocabulary.language.is_name, vocabulary.names)))
    is_kept = (others >= 0) & ((rows < 0) | (table.relations(rows) != Relation.ANTONYM))
    is_kept &= counts[others] >= np.minimum(_FAMILIAR_COUNT, counts[owners] / _MAX_RARITY)
    is_kept &= (kinds[owners] & kinds[others] > 0) | (scores >= 0.85)  # not "peninsular" for "peninsula"
    # A word that the corpus mostly uses as a name, such as "Granger", does not read as a synonym of "farmer".
    is_titled = np.array([name.istitle() and not name.endswith(".") for name in vocabulary.names])
    is_kept &= ~((is_titled & is_name)[others] & ~is_name[owners] & (counts[owners] >= _EVERYDAY_COUNT))
    # Training passed over the nearest vectors that it did not list, most as likely opposites.
    lowest = np.where(is_listed & (others >= 0), scores, 1).min(axis=1, keepdims=True)
    is_kept &= is_listed | ((scores <= lowest) & (is_name[others] <= is_name[owners]))
    is_kept |= (others >= 0) & is_synonym & contains(labelled, pair_keys(*pairs)).reshape(others.shape)

    groups = [letters_of(keys[group], vocabulary.language) for group in vocabulary.variant_groups.tolist()]
    lists = np.full_like(listed, -1)
    for term, order in enumerate(np.argsort(-scores, axis=1, kind="stable")):
        order = order[is_kept[term, order]]
        best, own = {groups[term]: -1}, f" {keys[term]} "
        for other, is_same in zip(
            others[term, order].tolist(), is_synonym[term, order].tolist(), strict=True
        ):
            # "banking company" only names a sense of "bank", but "Republic of Poland" is "Poland".
            if own not in f" {keys[other]} " or (is_same and is_name[term]):
                best.setdefault(groups[other], other)
        chosen = [*best.values()][1 : lists.shape[1] + 1]
        lists[term, : len(chosen)] = chosen
    return lists


def _usual_kinds(model: StoredModel) -> np.ndarray:
    """For each term, a bit for each part of speech that it usually has."""
    knowledge, kinds = model.parts.knowledge, np.zeros(len(model.vocabulary), np.uint8)
    assert knowledge
    for term in range(len(kinds)):
        for concept, usualness in knowledge.senses(term).items():
            if usualness >= _USUAL_KIND_FROM and knowledge.kinds[concept] <= Kind.NAME:
                kinds[term] |= 1 << knowledge.kinds[concept] % PARTS_OF_SPEECH
    return np.where(kinds, kinds, _ANY_KIND)
