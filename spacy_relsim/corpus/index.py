"""The corpus as memory-mapped arrays, with the positions of every term."""

from dataclasses import dataclass, replace

import numpy as np

from ..util.compiled import compiled
from ..work import Work, blocks, spill
from ..work.merging import total
from .phrases import INSIDE_TERM, NO_TERM
from .terms import Terms
from .tokens import BREAK_ID, TokenizedCorpus
from .words import Words

# Of a commoner term an even sample is kept. That bounds every later task, whatever the size of the corpus.
MAX_POSITIONS = 100_000  # of a term, past which they are sampled; not tuned
_POSITIONS_PER_TASK = 4_000_000
_TOKENS_PER_STRETCH = 8_000_000


@dataclass(frozen=True)
class Index:
    """The corpus as arrays of tokens and terms, with the positions of each term.

    The first and the last position are sentence breaks, so a scan that stops at one stays inside.
    """

    tokens: np.ndarray  # at each position; 0 is a sentence break
    terms: np.ndarray  # the term that starts at each position, NO_TERM or INSIDE_TERM
    starts: np.ndarray  # term t occurs at positions[starts[t]:starts[t + 1]]
    positions: np.ndarray
    counts: np.ndarray  # of each term in the whole corpus
    words: list[str]  # the words of patterns, commonest first after the break
    word_of_token: np.ndarray
    is_function: np.ndarray  # of each term; these are never one of a pair
    token_count: int = 0  # without the breaks
    fits_in_memory: bool = True

    @property
    def costs(self) -> np.ndarray:
        """How many positions a task visits for each term."""
        return np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def around(self, terms: np.ndarray | range, reach: int) -> "Index":
        """An index that answers as this one does for these terms, up to `reach` words or phrases from them.

        If the corpus does not fit in memory, that is an excerpt, copied in one pass from start to end.
        """
        if self.fits_in_memory:
            return self
        costs = np.zeros(len(self), np.int64)
        costs[terms] = self.costs[terms]
        starts = np.concatenate([[0], np.cumsum(costs)])
        wanted = self.positions[np.repeat(self.starts[:-1] - starts[:-1], costs) + np.arange(starts[-1])]
        order = np.argsort(wanted)
        edges = np.searchsorted(wanted[order], np.arange(0, len(self.tokens), _TOKENS_PER_STRETCH))
        positions, parts, size = np.empty_like(wanted), [], 0
        for rows in np.split(order, edges[1:]):
            *part, places = _excerpt(self.tokens, self.terms, wanted[rows], reach)
            spill.release(self.tokens, self.terms)
            positions[rows] = size + places
            size += len(part[0])
            parts.append(part)
        tokens, marks = (np.concatenate(column) for column in zip(*parts, strict=True))
        for array in (tokens, marks, starts, positions):
            array.flags.writeable = False  # as the whole index is, or Numba would compile twice
        return replace(
            self, tokens=tokens, terms=marks, starts=starts, positions=positions, fits_in_memory=True
        )


@compiled
def _excerpt(
    tokens: np.ndarray, terms: np.ndarray, positions: np.ndarray, reach: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What surrounds each position in its sentence, between breaks, and where the positions then are."""
    bounds = np.empty((len(positions), 2), np.int64)
    for row, position in enumerate(positions):
        start = stop = position
        steps = 0
        while steps < reach and tokens[start - 1] != BREAK_ID:
            start -= 1
            steps += terms[start] != INSIDE_TERM
        steps = 0
        while steps <= reach and tokens[stop] != BREAK_ID:
            stop += 1
            steps += terms[stop] != INSIDE_TERM
        bounds[row, 0], bounds[row, 1] = start, stop
    size = (bounds[:, 1] - bounds[:, 0] + 1).sum() + 1
    new_tokens, new_terms = np.zeros(size, np.int32), np.full(size, NO_TERM, np.int32)
    places, free = np.empty_like(positions), 1
    for row, position in enumerate(positions):
        places[row] = free + position - bounds[row, 0]
        for source in range(bounds[row, 0], bounds[row, 1]):
            new_tokens[free], new_terms[free] = tokens[source], terms[source]
            free += 1
        free += 1
    return new_tokens, new_terms, places


def build_index(corpus: TokenizedCorpus, words: Words, terms: Terms, work: Work) -> Index:
    """Finds every occurrence of `terms` in `corpus`, and returns the index."""
    shards, word_of_token = corpus.shards, words.of_token

    def mark(shard: int) -> tuple[np.ndarray, ...]:
        marked = terms.phrases.mark(shards[shard], word_of_token, terms.of_token)
        return marked, *positions_by_term(marked, len(terms.keys))

    marks = work.map("Indexing", mark, shards.numbers)
    counts = total(np.diff(starts) for _, starts, _ in marks)
    strides = np.maximum(-(-counts // MAX_POSITIONS), 1)
    starts = np.concatenate([[0], np.cumsum(-(-counts // strides))])

    def gather(block: range) -> np.ndarray:
        own = slice(block.start, block.stop)
        positions = np.empty(starts[block.stop] - starts[block.start], np.int64)
        free, seen, offset = starts[own] - starts[block.start], np.zeros(len(block), np.int64), 0
        for marked, shard_starts, found in marks:
            _take_sample(
                shard_starts[block.start : block.stop + 1], found, offset, strides[own], seen, free, positions
            )
            offset += len(marked)
        return positions

    gathered = work.map("Sorting positions", gather, blocks(np.diff(starts), _POSITIONS_PER_TASK))
    tokens = work.joined("tokens", shards, np.int32)
    marked = work.joined("terms", (marked for marked, *_ in marks), np.int32)
    starts.flags.writeable = False
    return Index(
        tokens,
        marked,
        starts,
        work.joined("positions", gathered, np.int64),
        counts,
        *_pattern_words(corpus, words),
        terms.is_function,
        int(words.token_counts.sum()),
        work.budget.can_keep(tokens.nbytes + marked.nbytes),
    )


def _pattern_words(corpus: TokenizedCorpus, words: Words) -> tuple[list[str], np.ndarray]:
    ids: dict[str, int] = {}
    unsorted = np.array([ids.setdefault(token.word, len(ids)) for token in corpus.tokens])
    word_counts, unsorted_words = np.bincount(unsorted, words.token_counts), list(ids)
    by_spelling = np.array(sorted(range(1, len(ids)), key=unsorted_words.__getitem__), np.int64)
    order = [0, *by_spelling[np.argsort(-word_counts[by_spelling], kind="stable")].tolist()]
    return [unsorted_words[word] for word in order], np.argsort(order).astype(np.int32)[unsorted]


@compiled
def positions_by_term(terms: np.ndarray, term_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Term t occurs at positions[starts[t]:starts[t + 1]]."""
    starts = np.zeros(term_count + 1, np.int64)
    for term in terms:
        if term >= 0:
            starts[term + 1] += 1
    starts = np.cumsum(starts)
    positions = np.empty(starts[-1], np.int32)
    fill_positions(terms, starts[:-1].copy(), positions)
    return starts, positions


@compiled
def fill_positions(terms: np.ndarray, next_free: np.ndarray, positions: np.ndarray) -> None:
    """Writes each term's positions into `positions`, from its place in `next_free` on, which it advances."""
    for position, term in enumerate(terms):
        if term >= 0:
            positions[next_free[term]] = position
            next_free[term] += 1


@compiled
def _take_sample(
    starts: np.ndarray,
    found: np.ndarray,
    offset: int,
    strides: np.ndarray,
    seen: np.ndarray,
    free: np.ndarray,
    positions: np.ndarray,
) -> None:
    """Adds a shard's share of each term's positions: those whose rank in the corpus the stride divides."""
    for term, stride in enumerate(strides):
        for entry in range(starts[term] + -seen[term] % stride, starts[term + 1], stride):
            positions[free[term]] = offset + found[entry]
            free[term] += 1
        seen[term] += starts[term + 1] - starts[term]
