"""A random sample of a corpus that is read only once, for an encoder to read. It is never saved."""

import heapq
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from ..model.private_text import without_private
from ..model.related_tables import READ_CHARS

MAX_DOCUMENTS = 100_000
MAX_CHARS = 20_000_000  # of those that an encoder reads
ENCODED_CHARS = 1200  # of each text


class DocumentSample:
    """Keeps the distinct texts with the highest hashes, so their order in the corpus does not matter."""

    def __init__(self, seed: int) -> None:
        self._salt = f"{seed} "
        self._heap: list[tuple[bytes, str]] = []
        self._kept: set[bytes] = set()
        self._chars, self._floor = 0, b""

    def watching(self, texts: Iterable[str]) -> Iterator[str]:
        """Yields the texts, and samples them as they pass."""
        for text in texts:
            if isinstance(text, str):  # the tokenizer explains what is wrong with any other
                self._offer(text[:READ_CHARS].strip().encode(errors="replace").decode())
            yield text

    def texts(self) -> list[str]:
        """The sample, in a random order, without addresses and long numbers."""
        return [without_private(text) for _, text in sorted(self._heap)]

    def _offer(self, text: str) -> None:
        lot = blake2b((self._salt + text).encode(), digest_size=8).digest()
        if not text or lot <= self._floor or lot in self._kept:
            return
        heapq.heappush(self._heap, (lot, text))
        self._kept.add(lot)
        self._chars += min(len(text), ENCODED_CHARS)
        while len(self._heap) > MAX_DOCUMENTS or self._chars > MAX_CHARS:
            self._floor, dropped = heapq.heappop(self._heap)
            self._kept.remove(self._floor)
            self._chars -= min(len(dropped), ENCODED_CHARS)
