"""The pairs that real searches bring into play, for someone to review."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from spacy_relsim import Model, RelsimError
from spacy_relsim.decisions.overlay import Decisions

from ..rewriters.query import Addition, Expansion

MAX_QUERIES = 10_000
_FAILURES_IN_A_ROW = 5


class QueuedPair(NamedTuple):
    """A pair as its commonest query has it, and the searches in which its second term is added."""

    addition: Addition
    example: str
    searches: int = 0
    changed: int = 0  # those in which it brings a hit to the first page, or many hits


class ReviewQueue:
    """Is filled by recording the expansion of each `next_query`. Another thread may read it meanwhile."""

    def __init__(self, model: Model, searches: Counter[str]) -> None:
        self._model, self._pairs = model, dict[tuple[str, str], QueuedPair]()
        self._queries = searches.most_common(MAX_QUERIES)
        self.total, self.done = len(self._queries), 0
        self.failed = 0  # queries that were passed over, since the server gave no answer about them
        self._in_a_row = 0

    def next_query(self) -> str | None:
        """The commonest query that is left."""
        return self._queries[self.done][0] if self.done < self.total else None

    def record(self, expansion: Expansion, changing: Collection[str] = ()) -> None:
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
        key = self._model.overlay.key
        added = {(key(one.typed), key(one.term)): one for one in reversed(expansion.added)}
        for pair, addition in added.items():
            # No decision can part two forms of one term.
            if addition.relation.adds_hits and not addition.relation.is_decided and pair[0] != pair[1]:
                queued = self._pairs.get(pair) or QueuedPair(addition, text)
                self._pairs[pair] = queued._replace(
                    searches=queued.searches + count,
                    changed=queued.changed + count * (addition.term in changing),
                )

    def undecided(self, decisions: Decisions) -> list[QueuedPair]:
        """Those that change most searches first. Each direction of a pair is its own."""

        def is_decided(typed: str, term: str) -> bool:
            return decisions.bars(typed, term) or decisions.ruling(typed, term, in_search=True) is not None

        pairs = [pair for pair in self._pairs.copy().values() if not is_decided(*pair.addition[:2])]
        return sorted(pairs, key=lambda pair: (-pair.changed, -pair.searches, pair.addition.score))
