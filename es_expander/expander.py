"""The expanders, which run a plan's requests against a deadline and fall back on the original query."""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from threading import Thread
from typing import Any, Literal

from spacy_relsim import Model, RelsimError, load

from .backend.lookups import Lookups, Steps, advance, drive
from .backend.transport import ClientMismatchError, Request, RequestError, send, send_async
from .dsl.clauses import Query, plain_copy
from .dsl.schema import told_schema
from .rewriters.feedback import FeedbackPlanner
from .rewriters.feedback_terms import WordChooser
from .rewriters.synonyms import Expansion, Planner
from .synonyms.thesaurus import DEFAULT_THRESHOLD, Terms, Thesaurus

logger = logging.getLogger("es_expander")

DEFAULT_MAX_SYNONYMS = 6
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 5.0
_PATIENCE = 10  # a late reply still fills the cache, for this many times the timeout


class _Base:
    def __init__(
        self,
        model: Model | None = None,
        *,
        client: Any = None,
        index: str | None = None,
        ranking: Literal["blend", "exact_first", "feedback"] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        max_synonyms: int = DEFAULT_MAX_SYNONYMS,
        pin: Terms | None = None,
        block: Terms | Iterable[str] = (),
        field_types: Mapping[str, str | Mapping[str, Any]] | None = None,
        stop_words: Iterable[str] | None = None,
        max_clauses: int = 1000,
        timeout: float = 1.0,
        cache_size: int = 100_000,
        cache_seconds: float = 600,
    ) -> None:
        if not isinstance(model, Model | None):
            raise TypeError("The first argument is the model. Write Expander(client=client, index='name').")
        if client is not None and not hasattr(client, "search"):
            raise TypeError("client is an Elasticsearch or OpenSearch object, like Elasticsearch(url).")
        if (client is None) != (index is None):
            raise RelsimError("A client and an index go together. Give both, or neither.")
        if ranking not in (None, "blend", "exact_first", "feedback"):
            raise RelsimError(
                f"There is no ranking {ranking!r}. Choose 'blend', 'exact_first' or 'feedback'."
            )
        if ranking in ("blend", "feedback") and client is None:
            raise RelsimError(
                f"{ranking!r} needs the index's statistics. Give a client, or use 'exact_first'."
            )
        if client is not None and (field_types is not None or stop_words is not None):
            raise RelsimError(
                "With a client, field types and stop words come from the index. Leave them out."
            )
        if max_synonyms < 0 or min(max_clauses, timeout or 0, cache_size, cache_seconds) <= 0:
            raise RelsimError("max_synonyms must be 0 or more, and the limits, timeout and cache above 0.")
        if isinstance(stop_words, str):
            raise RelsimError("stop_words is one string. Give a list of words.")
        self.model = load() if model is None else model
        self.ranking = ranking or ("exact_first" if client is None else "blend")
        dropped = None if stop_words is None else frozenset(word.lower() for word in stop_words)
        thesaurus = Thesaurus(self.model, threshold, pin, block, dropped or ())
        source = (
            told_schema(field_types or {}) if index is None else Lookups(index, cache_size, cache_seconds)
        )
        planner = Planner(
            thesaurus, source, dropped, self.ranking != "exact_first", max_synonyms, max_clauses
        )
        self._planner: Planner | FeedbackPlanner = planner
        if ranking == "feedback" and isinstance(source, Lookups):
            self._planner = FeedbackPlanner(planner, source, WordChooser(self.model, thesaurus))
        self._client, self._timeout = client, timeout
        # Threads may race on these two, which at worst moves a pause by one request.
        self._failures, self._paused_until = 0, 0.0

    def _start(self, query: Any) -> tuple[Steps[Expansion], Request | Expansion]:
        copy = plain_copy(query)
        if not isinstance(copy, dict):
            raise TypeError(
                f"A query is a dict or an elasticsearch.dsl query, not {type(query).__name__}. "
                'Wrap text like {"match": {"title": text}}.'
            )
        steps = self._planner.expand(copy)
        step = advance(steps, None)
        if isinstance(step, Request) and time.monotonic() < self._paused_until:
            return steps, Expansion(copy, error="The index failed to answer lately, so it was not asked.")
        return steps, step

    def _fall_back(self, query: Any, error: Exception) -> Expansion:
        if isinstance(error, ClientMismatchError):
            raise error
        if isinstance(error, TimeoutError):
            cause = f"The server took over {self._timeout:g} s."
        else:
            cause = (
                str(error) if isinstance(error, RelsimError) else f"The server's reply was odd: {error!r}."
            )
        # A query that the server rejects says nothing about its health.
        self._failures += getattr(error, "status", None) != 400
        if self._failures >= _FAILURES_BEFORE_PAUSE:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
        logger.warning("The query was left unexpanded. %s", cause)
        return Expansion(plain_copy(query), error=cause)


class Expander(_Base):
    """Threads can share one. See docs/search.md for the options."""

    def expand(self, query: Any) -> Query:
        """A new query that finds all that `query` does, and what its synonyms find."""
        return self.explain(query).query

    def explain(self, query: Any) -> Expansion:
        """The new query, with what was added and why."""
        steps, step = self._start(query)
        if isinstance(step, Expansion):
            return step
        # Only a thread gives a deadline that holds whatever the client's retries and timeouts are.
        outcome: Future[Expansion] = Future()
        Thread(target=copy_context().run, args=(self._finish, steps, step, outcome), daemon=True).start()
        try:
            expansion = outcome.result(self._timeout)
        except Exception as error:
            return self._fall_back(query, error)
        self._failures = 0
        return expansion

    def _finish(self, steps: Steps[Expansion], step: Request | Expansion, outcome: Future[Expansion]) -> None:
        try:
            outcome.set_result(
                drive(steps, step, partial(send, self._client, timeout=_PATIENCE * self._timeout))
            )
        except Exception as error:
            outcome.set_exception(error)


class AsyncExpander(_Base):
    """`Expander` for `AsyncElasticsearch` and `AsyncOpenSearch`."""

    async def expand(self, query: Any) -> Query:
        return (await self.explain(query)).query

    async def explain(self, query: Any) -> Expansion:
        steps, step = self._start(query)
        if isinstance(step, Expansion):
            return step
        try:
            async with asyncio.timeout(self._timeout):
                while isinstance(step, Request):
                    try:
                        reply = await send_async(self._client, step, _PATIENCE * self._timeout)
                    except RequestError as error:
                        reply = error
                    step = advance(steps, reply)
        except Exception as error:
            return self._fall_back(query, error)
        self._failures = 0
        return step
