"""Which runs of words are terms, and where they occur."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..util.compiled import compiled
from ..util.hashtable import MISSING, build_table, row_of
from ..work import Results, Work
from ..work.merging import Tallies, add_up, keys_where
from .tokens import HYPHEN_ID
from .words import NO_WORD, Words

Phrase = tuple[int, ...]  # of word ids

MAX_PHRASE_WORDS = 4
NO_TERM = -1
INSIDE_TERM = -2  # on the tokens of a phrase after its first
# Not tuned on any set.
_MIN_COHESION = 0.4
_MIN_SHARE_ENDING_A_CLAUSE = 0.12  # "closely related" hardly ever does, for it is no noun


def propose_phrases(shards: Results[np.ndarray], words: Words, min_count: int, work: Work) -> list[Phrase]:
    """Runs that often stand alone between stop words or punctuation, or in capitals, and far above chance."""
    is_content = ~words.is_stop & (words.counts >= min_count)
    word_of_content_token = np.where(
        (words.of_token != NO_WORD) & is_content[words.of_token], words.of_token, NO_WORD
    )

    any_word, is_capitalised, word_counts = words.of_token, words.is_capitalised, words.counts
    total = float(word_counts.sum())

    def count_runs(shard: int) -> Tallies:
        runs, ends_clause = _find_runs(shards[shard], word_of_content_token, any_word, is_capitalised)
        return Tallies.of(
            *add_up(runs.view(np.int64), np.stack([np.ones_like(ends_clause), ends_clause], axis=1))
        )

    def is_phrase(keys: np.ndarray, tallies: np.ndarray) -> np.ndarray:
        runs, (counts, clause_ends) = keys.view(np.int32), tallies.T
        last_words = runs[np.arange(len(runs)), (runs != NO_WORD).sum(axis=1) - 1]
        # Normalised pointwise mutual information of the run's first and last word.
        lift = counts * total / word_counts[runs[:, 0]] / word_counts[last_words]
        return (
            (counts >= min_count)
            & (np.log(lift) / np.log(total / counts) >= _MIN_COHESION)
            & (clause_ends >= _MIN_SHARE_ENDING_A_CLAUSE * counts)
        )

    parts = work.map("Finding phrases", count_runs, shards.numbers)
    runs = keys_where("Choosing phrases", parts, is_phrase, work).view(np.int32)
    return [tuple(word for word in run if word != NO_WORD) for run in runs.tolist()]


@compiled
def _find_runs(
    ids: np.ndarray, content_word: np.ndarray, any_word: np.ndarray, is_capitalised: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A run ends where capitals begin or end, which sets a name off from the words around it."""
    runs = np.full((len(ids) // 2, MAX_PHRASE_WORDS), NO_WORD, np.int32)
    ends_clause = np.zeros(len(runs), np.int32)
    found = length = 0
    in_capitals = False
    for position in range(1, len(ids)):
        token = ids[position]
        if token == HYPHEN_ID and length > 0 and content_word[ids[position + 1]] != NO_WORD:
            continue
        word = content_word[token]
        if length > 0 and (word == NO_WORD or is_capitalised[token] != in_capitals):
            if 2 <= length <= MAX_PHRASE_WORDS and token != HYPHEN_ID:
                ends_clause[found] = any_word[token] == NO_WORD
                found += 1
            else:
                runs[found] = NO_WORD
            length = 0
        if word != NO_WORD:
            if length < MAX_PHRASE_WORDS:
                runs[found, length] = word
            in_capitals = is_capitalised[token]
            length += 1
    return runs[:found], ends_clause[:found]


@dataclass(frozen=True)
class PhraseTrie:
    """The phrases that are terms, as a trie over word ids."""

    edges: np.ndarray  # from a node and the next word to a node; the root is MISSING
    term_of_node: np.ndarray

    @classmethod
    def of(cls, terms: dict[Phrase, int]) -> "PhraseTrie":
        """Returns the trie for a mapping from each phrase's word ids to its term id."""
        nodes: dict[int, int] = {}
        term_of_node = Counter[int]()
        for phrase, term in terms.items():
            node = MISSING
            for word in phrase:
                node = nodes.setdefault(((node + 1) << 32) | word, len(nodes))
            term_of_node[node] = term + 1
        edges = build_table(np.fromiter(nodes, np.int64, len(nodes)))
        return cls(edges, np.array([term_of_node[node] - 1 for node in range(len(nodes))], np.int32))

    def mark(self, ids: np.ndarray, word_of_token: np.ndarray, term_of_token: np.ndarray) -> np.ndarray:
        """The term that starts at each token. From left to right, the longest phrase wins over its words."""
        return _mark_terms(ids, word_of_token, term_of_token, self.edges, self.term_of_node)


@compiled
def _mark_terms(
    ids: np.ndarray,
    word_of_token: np.ndarray,
    term_of_token: np.ndarray,
    edges: np.ndarray,
    term_of_node: np.ndarray,
) -> np.ndarray:
    terms = np.full(len(ids), INSIDE_TERM, np.int32)
    start = 0
    while start < len(ids):
        terms[start] = term_of_token[ids[start]]
        stop = start + 1
        node = MISSING
        for position in range(start, len(ids)):
            if ids[position] == HYPHEN_ID and position > start:
                continue
            word = word_of_token[ids[position]]
            if word == NO_WORD:
                break
            node = row_of(edges, ((node + 1) << 32) | word)
            if node == MISSING:
                break
            if term_of_node[node] != NO_TERM:
                terms[start] = term_of_node[node]
                stop = position + 1
        start = stop
    return terms
