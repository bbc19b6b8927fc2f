"""What the measures ask of a source."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ..errors import RelsimError
from ..settings import Settings


class UnsupportedError(RelsimError):
    """The source cannot answer this kind of question, and will not guess."""


class Snippet(NamedTuple):
    """Two terms in one sentence. The words are as patterns have them, with X or Y for a repeat of a term."""

    before: tuple[str, ...]
    between: tuple[str, ...]
    after: tuple[str, ...]
    is_reversed: bool  # the second term stands first
    text: str  # for people to read


class Source(Protocol):
    """A term is any word or phrase. A failure raises `RelsimError`, and never passes for an empty answer."""

    def page_total(self) -> int:
        """How many pages the source has."""

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        """For each query, the pages that hold all of its terms."""

    def term_snippets(self, term: str, limit: int) -> list[str]:
        """A passage around the term from each of its best pages."""

    def pair_snippets(self, pairs: Sequence[tuple[str, str]], window: int, limit: int) -> list[list[Snippet]]:
        """For each pair, distinct snippets with at most `window` tokens between its terms.

        They keep two tokens on each side. To serve a model with another `Settings.context`, also take
        the keyword `context`.
        """

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        """How often each term occurs in each of the best pages for the one, for the other and for both."""


def snippets_of(source: Source, pairs: Sequence[tuple[str, str]], settings: Settings) -> list[list[Snippet]]:
    """Returns each pair's snippets in `source`, cut as training cuts them under `settings`."""
    unusual = {} if settings.context == Settings.context else {"context": settings.context}
    return source.pair_snippets(pairs, settings.window, settings.max_snippets, **unusual)
