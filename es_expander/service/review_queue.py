"""The pairs that real searches bring into play, for someone to review."""

from collections import Counter
from dataclasses import dataclass

from spacy_relsim import Decision, Model, RelsimError

from ..rewriters.query import Addition, Expansion

MAX_QUERIES = 10_000
ONLY_ORDERING = ("related", "feedback")  # relations whose terms add no hit
_FAILURES_IN_A_ROW = 5


@dataclass
class QueuedPair:
    """A pair as its commonest query has it, and the searches in which either term is added for the other."""

    addition: Addition
    example: str
    searches: int = 0


def pair_key(model: Model, first: str, second: str) -> frozenset[str]:
    """The same for both orders, and for all forms of the two terms."""
    return frozenset(map(model.vocabulary.key, (first, second)))


def decisions_by_pair(model: Model) -> dict[frozenset[str], Decision]:
    """The model's decisions, by `pair_key`."""
    return {pair_key(model, one.first, one.second): one for one in model.decisions}


class ReviewQueue:
    """Is filled by recording the expansion of each `next_query`. Another thread may read it meanwhile."""

    def __init__(self, model: Model, searches: Counter[str]) -> None:
        self._model, self._pairs = model, dict[frozenset[str], QueuedPair]()
        self._decided = decisions_by_pair(model)
        self._queries = searches.most_common(MAX_QUERIES)
        self.total, self.done = len(self._queries), 0
        self.failed = 0  # queries that were passed over, since the server gave no answer about them
        self._in_a_row = 0

    def next_query(self) -> str | None:
        """The commonest query that is left."""
        return self._queries[self.done][0] if self.done < self.total else None

    def record(self, expansion: Expansion) -> None:
        """Raises `RelsimError` if the server keeps failing. The queries that it failed on then come again."""
        text, count = self._queries[self.done]
        self.done += 1
        if expansion.error:
            self.failed, self._in_a_row = self.failed + 1, self._in_a_row + 1
            if (again := self._in_a_row) == min(_FAILURES_IN_A_ROW, self.total):
                self.done, self.failed, self._in_a_row = self.done - again, self.failed - again, 0
                raise RelsimError(expansion.error)
            return
        self._in_a_row = 0
        added = {
            pair_key(self._model, one.typed, one.term): one
            for one in reversed(expansion.added)
            if one.relation not in (*ONLY_ORDERING, "pinned")
        }
        for key, addition in added.items():
            is_typo_of_decided = addition.relation == "accepted" and key not in self._decided
            if len(key) == 2 and not is_typo_of_decided:  # no decision can part two forms of one term
                self._pairs.setdefault(key, QueuedPair(addition, text)).searches += count

    def undecided(self, model: Model) -> list[QueuedPair]:
        """The pairs on which `model` holds no decision, those in the most searches first."""
        decided = decisions_by_pair(model)
        pairs = [pair for key, pair in self._pairs.copy().items() if key not in decided]
        return sorted(pairs, key=lambda pair: (-pair.searches, pair.addition.score))
