"""A model being revised: terms are added and pairs rewritten, and the rest stays as it was."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..embeddings.neighbour_lists import NeighbourLists
from ..model.knowledge import USUALNESS_STEPS, Knowledge
from ..model.metadata import Metadata
from ..model.pair_keys import Pairs, distinct, pair_keys, rows_of
from ..model.pair_table import SCORE_STEPS, Origin, PairRows, PairTable
from ..model.relations import RELATED_FROM, Relation
from ..model.vectors import UNIT, Vectors
from ..model.vocabulary import GrowingVocabulary
from ..scoring.model import StoredModel
from ..scoring.term import Reading, Term


class Evidence(NamedTuple):
    """What one stage makes of some pairs, given all that the weaker stages said."""

    keys: np.ndarray
    rows: PairRows
    usualness: Mapping[int, Mapping[int, float]] = {}  # for entries of the knowledge base, of some concepts
    offered: Sequence[tuple[int, int]] = ()  # a term, and another that may join its neighbours

    def where(self, is_kept: np.ndarray) -> "Evidence":
        return self._replace(keys=self.keys[is_kept], rows=self.rows.take(is_kept))


class Draft:
    """Pairs are named by their keys. `get` reads them, `merge` writes them, and `finish` makes the model."""

    def __init__(self, base: StoredModel) -> None:
        self.base = base
        self.vocabulary = GrowingVocabulary.of(base.vocabulary)
        self._values = base.parts.vectors.values
        self._keys, self._rows = base.parts.pairs.keys, base.parts.pairs.to_rows()
        self._changed = [np.empty(0, np.int64)]
        self._usualness: dict[int, Mapping[int, float]] = {}
        self._offered: list[tuple[int, int]] = []

    def vectors(self) -> np.ndarray:
        """In int8 steps. A term that was not placed lies where the base reads it."""
        unplaced = self.vocabulary.keys[len(self._values) :]
        if unplaced:
            self._values = np.vstack([self._values, *map(self.base.resolver.vector_of_key, unplaced)])
        return self._values

    def add(self, text: str, count: int = 0) -> int:
        """Returns the id of the term that the base reads `text` as, or else of a new one."""
        if self.vocabulary.find(text) is None:
            read = self.base.resolver.resolve(text)
            if (read.is_known or read.reading is Reading.ACCENTS) and read.key != self.vocabulary.key(text):
                text = read.name
        return self.vocabulary.add(text, count=count)

    def in_base(self, term: int) -> Term:
        """How the base reads a term of the draft."""
        resolver = self.base.resolver
        return (
            resolver.of_id(term) if term < len(self.base) else resolver.resolve(self.vocabulary.names[term])
        )

    def base_scores(self, keys: np.ndarray) -> np.ndarray:
        """What the base made of these pairs by any route, with its knowledge and the terms' words."""
        pairs = np.column_stack(Pairs.from_keys(keys)).tolist()
        return np.array([self.base.pair_scorer.score(*map(self.in_base, pair)) for pair in pairs])

    def add_pairs(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """Returns their keys, and adds the terms that the draft lacks, just as they are written."""
        terms = np.array([self.vocabulary.add(text) for pair in pairs for text in pair], np.int64)
        return pair_keys(terms[0::2], terms[1::2])

    def place(self, terms: np.ndarray, vectors: np.ndarray) -> None:
        """Vectors of length 1 at most, for new terms."""
        self._values = self.vectors().copy()
        self._values[terms] = np.rint(vectors * UNIT)

    def is_stored(self, keys: np.ndarray) -> np.ndarray:
        return rows_of(self._keys, keys) >= 0

    def pairs_of(self, terms: np.ndarray) -> np.ndarray:
        """The keys of the stored pairs that hold any of these terms."""
        return self._keys[np.isin(Pairs.from_keys(self._keys), terms).any(axis=0)]

    def new_synonyms(self, origin: Origin) -> int:
        """How many pairs reach the threshold by this origin, and did not in the base."""
        is_counted = (self._rows.origins == origin) & (self._rows.relations == Relation.SYNONYM)
        return int((self.base_scores(self._keys[is_counted]) < self.base.threshold).sum())

    def get(self, keys: np.ndarray) -> PairRows:
        """What the model now says of these pairs, by its vectors if they are not stored."""
        places = rows_of(self._keys, keys)
        rows, unstored = self._rows.take(places), places < 0
        for column in vars(rows).values():
            column[unstored] = 0
        rows.scores = rows.scores.astype(np.float64)
        vectors = Vectors(self.vectors(), self.base.parts.vectors.curve)
        rows.scores[unstored] = vectors.scores(*Pairs.from_keys(keys[unstored]))
        rows.relations[unstored & (rows.scores >= RELATED_FROM)] = Relation.RELATED
        return rows

    def merge(self, *stages: Iterable[Evidence]) -> None:
        """Writes the evidence of each stage in turn, so that a later stage outranks an earlier."""
        for evidence in chain(*stages):
            self._put(evidence.keys, evidence.rows)
            self._usualness |= evidence.usualness
            self._offered += evidence.offered

    def _put(self, keys: np.ndarray, rows: PairRows) -> None:
        """Of rows for one pair, the first counts. A pair is a synonym just if it reaches the threshold."""
        scores = np.floor(rows.scores * SCORE_STEPS).clip(0, SCORE_STEPS - 1) / SCORE_STEPS
        relations = np.minimum(rows.relations, Relation.NEAR_SYNONYM)
        relations[scores >= self.base.threshold] = Relation.SYNONYM
        is_pair = np.not_equal(*Pairs.from_keys(keys))
        self._keys, first = np.unique(np.concatenate([keys[is_pair], self._keys]), return_index=True)
        self._rows = (
            replace(rows, scores=scores, relations=relations)
            .take(is_pair)
            .followed_by(self._rows)
            .take(first)
        )
        self._changed.append(keys[is_pair])

    def finish(self, metadata: Metadata, near: np.ndarray | None = None) -> StoredModel:
        """`near` are keys of further pairs to offer as the new terms' neighbours."""
        old, size = self.base.parts, len(self.vocabulary)
        counts = metadata.counts | {
            "terms": size,
            "phrases": sum(" " in key for key in self.vocabulary.keys),
            "pairs_stored": len(self._keys),
            "synonym_pairs": int((self._rows.relations == Relation.SYNONYM).sum()),
        }
        parts = replace(
            old,
            metadata=replace(metadata, counts=counts),
            vocabulary=self.vocabulary,
            vectors=Vectors(self.vectors(), old.vectors.curve),
            pairs=PairTable.of(Pairs.from_keys(self._keys), self._rows, size),
            neighbours=self._neighbours(near),
            classifier=replace(old.classifier, hubness=self.hubness()),
            knowledge=old.knowledge and self._revised(old.knowledge),
        )
        return StoredModel(parts.to_contents())

    def hubness(self) -> np.ndarray:
        known = self.base.parts.classifier.hubness
        typical = np.median(known.astype(np.float32))
        return np.pad(known, (0, len(self.vocabulary) - len(known)), constant_values=typical)

    def _revised(self, knowledge: Knowledge) -> Knowledge:
        concepts, steps = knowledge.sense_concepts.copy(), knowledge.sense_usualness.copy()
        for entry, revised in self._usualness.items():
            senses = knowledge.senses(entry) | dict(revised)
            order, own = (
                sorted(senses, key=lambda one: -senses[one]),
                slice(*knowledge.sense_starts[entry:][:2]),
            )
            concepts[own], steps[own] = order, [round(senses[one] ** 0.5 * USUALNESS_STEPS) for one in order]
        return replace(knowledge, sense_concepts=concepts, sense_usualness=steps)

    def _neighbours(self, near: np.ndarray | None) -> np.ndarray:
        old, size = self.base.parts.neighbours, len(self.vocabulary)
        changed = distinct(np.concatenate(self._changed))
        is_touched = np.arange(size) >= len(old)
        is_touched[np.concatenate(Pairs.from_keys(changed))] = True
        offered = np.array(self._offered, np.int64).reshape(-1, 2).T
        is_touched[offered[0]] = True
        owners, ranks = np.nonzero((old >= 0) & is_touched[: len(old), None])
        owners, others = np.hstack([[owners, old[owners, ranks]], offered])
        listed = pair_keys(owners, others)
        keys = distinct(np.concatenate([listed, changed, changed[:0] if near is None else near]))
        pairs, now = Pairs.from_keys(keys), self.get(keys)
        is_alike = (now.relations >= Relation.BROADER) & (rows_of(changed, keys) >= 0)
        is_alike &= now.origins != Origin.DOMAIN
        offer_rarer = is_alike | (pairs.commoner >= len(old)) | np.isin(keys, listed[others > owners])
        offer_commoner = is_alike | (pairs.rarer >= len(old)) | np.isin(keys, listed[others < owners])
        groups = np.asarray(self.vocabulary.variant_groups, np.int32)
        is_usable = (now.relations != Relation.ANTONYM) & (now.scores >= RELATED_FROM / 2)
        is_usable &= (groups[pairs.rarer] != groups[pairs.commoner]) | is_alike
        lists = NeighbourLists(groups)
        lists.offer(pairs, now.scores, is_usable & offer_rarer, is_usable & offer_commoner)
        neighbours = lists.terms
        neighbours[~is_touched] = old[~is_touched[: len(old)]]
        return neighbours
