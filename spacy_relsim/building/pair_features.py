"""What a build knows of a pair: the classifier's verdict, concepts, spelling, vectors and labels."""

from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy import sparse

from ..classifier.spelling_features import Spellings
from ..embeddings.space import cosines, unit
from ..labels.labelled import Labelled
from ..model.knowledge import Kind
from ..model.pair_keys import Pairs
from ..model.pair_table import Origin, PairRows
from ..model.relations import Relation
from ..scoring.model import StoredModel
from ..scoring.pair_scores import Judged
from ..scoring.term import Term
from .labels import USUAL_FROM

_ORIGINS = {"words": Origin.WORDS, "spelling": Origin.SAME_WORD}
_OF_CONCEPTS = (
    "ruled",
    "origin",
    "usualness",
    "kind",
    "is opposed",
    "marks differ",
    "are lumped",
    "shared",
    "ranked",
    "cousins",
)


def pair_features(
    model: StoredModel, pairs: Pairs, rows: PairRows, spaces: Mapping[str, np.ndarray], labelled: Labelled
) -> dict[str, np.ndarray]:
    """`rows` are the pairs' as training left them. A term that was added since has no row in `spaces`."""
    vocabulary, both = model.vocabulary, np.column_stack(pairs)
    terms = list(map(model.resolver.of_id, range(len(vocabulary))))
    found = np.array(
        [_of_concepts(model, terms[one], terms[other]) for one, other in both.tolist()], np.float32
    )
    found = found.reshape(len(both), len(_OF_CONCEPTS) + 2)
    size = len(spaces["topic"])
    in_corpus = Pairs(*(side.clip(max=size - 1) for side in pairs))
    keys = np.array(vocabulary.keys, object)
    of_terms = {
        "counts": vocabulary.counts,
        "words": [key.count(" ") for key in keys],
        "letters": list(map(len, keys)),
        "capitals": [vocabulary.language.is_name(name) + name.isupper() for name in vocabulary.names],
        "senses": [len(model.resolver.senses(term)) for term in terms],
        "hubness": model.parts.classifier.hubness,
    }
    return {
        **{
            name: getattr(rows, name).copy()
            for name in ("scores", "relations", "in_lexicon", "snippets", "relational")
        },
        **dict(zip(_OF_CONCEPTS, found.T, strict=False)),
        "usualness of each": found[:, -2:],
        **{name: np.asarray(values)[both] for name, values in of_terms.items()},
        **{name: cosines(space, in_corpus) * (pairs.rarer < size) for name, space in spaces.items()},
        "cosine": cosines(unit(model.parts.vectors.values), pairs),
        "spelling": Spellings(vocabulary.keys, vocabulary.names).compare(pairs)[0],
        "likeness": cpdist(keys[pairs.rarer], keys[pairs.commoner], scorer=Indel.normalized_similarity),
        "paths": _paths(labelled, pairs, len(vocabulary)),
    }


def _of_concepts(model: StoredModel, first: Term, second: Term) -> tuple[float, ...]:
    scorer, resolver, knowledge = model.pair_scorer, model.resolver, model.parts.knowledge
    assert knowledge
    ruled = scorer.by_rules(
        first, second, scorer.vectors.dot(first.vector, second.vector), Judged(0.0, "vectors")
    )
    concept, usualness = scorer.shared_concept(first, second)
    one, other = resolver.senses(first), resolver.senses(second)
    above, above_other = (
        {knowledge.broader.item(at): own[at] for at in reversed(own)} for own in (one, other)
    )

    def overlap(left: dict[int, float], right: dict[int, float]) -> float:
        return sum(left[at] * right[at] for at in left.keys() & right.keys() if at >= 0)

    kind = -1 if concept is None else knowledge.kinds.item(concept)
    return (
        ruled.score,
        Origin.SAME_WORD if kind == Kind.SPELLING else _ORIGINS.get(ruled.basis, Origin.BASE),
        usualness,
        kind,
        ruled.relation == Relation.ANTONYM,
        scorer.marks_differ(resolver.words(first), resolver.words(second)),
        scorer.are_lumped(first, second),
        overlap(one, other) / (overlap(one, one) * overlap(other, other) + 0.01) ** 0.5,
        overlap(above, other) + overlap(one, above_other),
        overlap(above, above_other),
        *((0, 0) if concept is None else (one[concept], other[concept])),
    )


def _paths(labelled: Labelled, pairs: Pairs, size: int) -> np.ndarray:
    """How many terms are the same as one of a pair, and the same as, opposite to or unlike the other."""

    def graph(is_edge: np.ndarray) -> sparse.csr_array:
        edges = sparse.csr_array(
            (np.ones(is_edge.sum(), np.float32), labelled.take(is_edge).pairs), (size, size)
        )
        return edges + edges.T

    is_same = (labelled.relations == Relation.SYNONYM) & (labelled.weights >= USUAL_FROM)
    is_opposite, same = labelled.relations == Relation.ANTONYM, graph(is_same)
    paths = (same @ graph(kind) for kind in (is_same, is_opposite, ~is_same & ~is_opposite))
    return np.column_stack([(own + own.T)[pairs] for own in paths])
