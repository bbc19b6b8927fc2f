"""Many terms against many: a matrix of scores, and groups of terms that mean the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..model.vocabulary import Vocabulary
from .decided import DecidedScorer
from .mentions import MentionScorer
from .pair_scores import ALIGNED_FROM, CONFLICT_FACTOR
from .term import Reading, Term

_CELLS_AT_ONCE, _MIN_ROWS = 250_000, 64  # few cells stay in the processor's cache, and few rows slow BLAS


class Columns:
    """Terms to score others against. Vectors give most cells, and an index finds those that they do not."""

    def __init__(self, scorer: DecidedScorer, terms: Sequence[Term]) -> None:
        self._scorer, self._terms = scorer, terms
        self._vectors = self._stacked(terms)
        self._is_phrase = np.array([" " in term.key for term in terms], bool)
        self._unknown = [column for column, term in enumerate(terms) if term.reading is Reading.UNKNOWN]
        self._numbers = np.array([hash(scorer.numbers_in(term)) for term in terms], np.int64)  # 0 for none
        self._by_link: dict[object, list[int]] = defaultdict(list)
        for column, term in enumerate(terms):
            for link in self._links(term, "own", "partner"):
                self._by_link[link].append(column)

    def blocks(self, rows: Sequence[Term]) -> Iterator[tuple[int, np.ndarray]]:
        """The first row of each block of the matrix, and its scores."""
        size = max(_MIN_ROWS, _CELLS_AT_ONCE // max(1, len(self._terms)))
        for start in range(0, len(rows), size):
            yield start, self._scores(rows[start : start + size])

    def _scores(self, rows: Sequence[Term]) -> np.ndarray:
        scorer = self._scorer
        dots = (self._stacked(rows) @ self._vectors.T).astype(np.int32)
        scores = scorer.vectors.scores_of_dots(dots)
        scores[:, self._unknown] = 0
        for row, term in enumerate(rows):
            if term.reading is Reading.UNKNOWN:
                scores[row] = 0
            near = (dots[row] >= ALIGNED_FROM).nonzero()[0]
            near = near if " " in term.key else near[self._is_phrase[near]]
            if len(near) and (own := scorer.numbers_in(term)):  # such as a list of invoices
                others = self._numbers[near]
                differs = (others != 0) & (others != hash(own))
                scores[row, near[differs]] *= CONFLICT_FACTOR
                near = near[~differs]
            columns = set(near.tolist())
            for link in self._links(term, "partner", "own"):
                columns.update(self._by_link.get(link, ()))
            scores[row, list(columns)] = [scorer.score(term, self._terms[column]) for column in columns]
        return scores

    def _links(self, term: Term, own: str, partner: str) -> list[object]:
        """Two terms whose score may differ from their vectors' have one in common."""
        resolver = self._scorer.resolver
        links: list[object] = [*resolver.spellings(term), term.typed_key, *resolver.senses(term)]
        links += self._scorer.links(term)
        if term.id >= 0:
            links.append((own, term.id))
            links += [(partner, other) for other in self._scorer.table.commoner_partners(term.id)]
        return links

    def _stacked(self, terms: Sequence[Term]) -> np.ndarray:
        width = self._scorer.vectors.values.shape[1]
        return np.array([term.vector for term in terms], np.float32).reshape(len(terms), width)


def score_pairs(
    scorer: DecidedScorer, vocabulary: Vocabulary, pairs: Sequence[Sequence[str]]
) -> tuple[np.ndarray, list[Term]]:
    """The scores, and the terms of the pairs that scored 0."""
    resolve, is_plural = scorer.resolver.resolve, vocabulary.language.is_plural

    def settled(text: str) -> int:
        """The term's id, if that is all that its scores depend on."""
        if (term := vocabulary.id_of_key(text)) is None and (term := vocabulary.find(text)) is not None:
            term = resolve(text).id if is_plural(text.lower()) else term
        return -1 if term is None or term >= scorer.settled_terms else term

    first, second = vocabulary.find_many(chain.from_iterable(pairs), settled).reshape(-1, 2).T.copy()
    is_single = (first | second) < 0
    if scorer.has_decisions:
        is_named = vocabulary.find_many(
            chain.from_iterable(pairs), lambda text: len(scorer.links(resolve(text)))
        )
        is_single |= is_named.reshape(-1, 2).all(axis=1)
    first[is_single] = second[is_single] = 0
    scores, unscored = scorer.scores_of_ids(first, second), []
    for place in np.flatnonzero(is_single).tolist():
        pair = list(map(resolve, pairs[place]))
        scores[place] = score = scorer.score(*pair)
        unscored += [] if score else pair
    return scores, unscored


def score_matrix(scorer: DecidedScorer, rows: Sequence[Term], columns: Sequence[Term]) -> np.ndarray:
    (own_rows, row_of), (own_columns, column_of) = _distinct(scorer, rows), _distinct(scorer, columns)
    scores = np.empty((len(own_rows), len(own_columns)))
    for start, block in Columns(scorer, own_columns).blocks(own_rows):
        scores[start : start + len(block)] = block
    return scores if scores.shape == (len(rows), len(columns)) else scores[np.ix_(row_of, column_of)]


def groups(
    scorer: DecidedScorer, mentions: MentionScorer, terms: Sequence[Term], threshold: float
) -> list[list[int]]:
    """The places of the terms, in groups whose every pair reaches the threshold (complete linkage)."""
    own, place_of = _distinct(scorer, terms)
    in_list, edges = mentions.in_list(own), {}
    for start, block in Columns(scorer, own).blocks(own):
        for row, column in np.argwhere(block >= threshold).tolist():
            score = float(block[row, column])
            if is_open(scorer, own[start + row], own[column]):
                score = mentions.score(in_list(start + row), in_list(column))
            if score >= threshold:
                edges[start + row, column] = score
    group_of = [[place] for place in range(len(own))]
    for first, second in sorted(edges, key=edges.__getitem__, reverse=True):
        one, other = group_of[first], group_of[second]
        if one is not other and all((a, b) in edges for a in one for b in other):
            one += other
            for place in other:
                group_of[place] = one
    grouped = defaultdict(list)
    for place, own_place in enumerate(place_of):
        grouped[group_of[own_place][0]].append(place)
    return list(grouped.values())


def is_open(scorer: DecidedScorer, first: Term, second: Term) -> bool:
    """Whether the pair's score rests on a sense, of which a list may tell."""
    is_sense = first.key != second.key and scorer.shared_concept(first, second)[0] is not None
    return is_sense and not scorer.is_decided(first, second)


def _distinct(scorer: DecidedScorer, terms: Sequence[Term]) -> tuple[list[Term], list[int]]:
    """Terms that score alike against all others count once. Also gives the place of each among them."""
    places: dict[object, tuple[int, Term]] = {}
    keys = ((term.typed_key, term.key, term.reading, scorer.links(term)) for term in terms)
    found = [places.setdefault(key, (len(places), term))[0] for key, term in zip(keys, terms, strict=True)]
    return [term for _, term in places.values()], found
