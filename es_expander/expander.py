"""The expanders, which run the chain's requests against a deadline and fall back on the original query."""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextvars import copy_context
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from os import PathLike, fspath
from threading import BoundedSemaphore, Thread
from typing import Any, Literal, Self

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.model.related_tables import ENCODED_TOKENS
from spacy_relsim.scoring.related import RelatedFinder
from spacy_relsim.scoring.topics import Encoder

from .backend.lookups import Lookups
from .backend.steps import Steps, advance, drive, drive_async
from .backend.transport import ClientMismatchError, Request, RequestError, send, send_async
from .dsl.clauses import Query, read_boosts
from .dsl.schema import Schema
from .dsl.tree import TooDeepError, plain_copy
from .ranking.rankings import Blend, ExactFirst
from .rewriters.chain import chain_of, expand
from .rewriters.query import Addition, Expansion
from .rewriters.setup import Setup
from .synonyms.added_as import AddedAs
from .synonyms.compounds import CompoundFinder
from .synonyms.judge import Judge
from .synonyms.pins import Terms, pin_rules
from .synonyms.repair import Repairer
from .synonyms.thesaurus import DEFAULT_THRESHOLD, Thesaurus

logger = logging.getLogger("es_expander")

RANKINGS = ("relevance", "blend", "exact_first", "feedback")
DEFAULT_MAX_SYNONYMS = 6
MAX_IN_FLIGHT = 16  # queries that one expander asks the server about at a time
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 5.0
_PATIENCE = 10  # a late reply still fills the cache, for this many times the timeout


def _check_numbers(kind: type, **options: object) -> None:
    for name, value in options.items():
        if not isinstance(value, kind):
            raise RelsimError(f"{name} is {value!r}. Give a {'whole ' * (kind is Integral)}number.")


def _field_names(fields: str | Iterable[str] | None) -> list[str]:
    listed = [fields] if isinstance(fields, str) else list(dict.fromkeys(fields or ()))
    if not (names := list(read_boosts(listed) or ())):
        raise RelsimError(
            "fields names no field. Name those that hold what your users type, so that a condition on any "
            'other is never widened. Write Expander(..., fields=["title", "description"]).'
        )
    return names


def _encoder_of(encoder: str | PathLike[str] | Encoder | None) -> Encoder | None:
    if isinstance(encoder, str | PathLike):
        from spacy_relsim.readers.encoder import read_encoder

        return read_encoder(fspath(encoder), ENCODED_TOKENS)
    if not (encoder is None or callable(encoder)):
        raise RelsimError(f"encoder is {encoder!r}. Give a folder, a name on the hub, or a function.")
    return encoder


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, RelsimError) else f"The server's reply was odd: {error!r}."


class _Base:
    def __init__(
        self,
        model: Model | None = None,
        *,
        client: Any = None,
        index: str | None = None,
        fields: str | Iterable[str] | None = None,
        ranking: Literal["relevance", "blend", "exact_first", "feedback"] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        max_synonyms: int = DEFAULT_MAX_SYNONYMS,
        approved_only: bool = False,
        repair: bool = True,
        relax: bool = False,
        encoder: str | PathLike[str] | Encoder | None = None,
        pin: Terms | None = None,
        block: Terms | Iterable[str] = (),
        field_types: Mapping[str, str | Mapping[str, Any]] | None = None,
        stop_words: Iterable[str] | None = None,
        max_clauses: int = 1000,
        timeout: float = 1.0,
        cache_size: int = 100_000,
        cache_seconds: float = 600,
    ) -> None:
        """Makes an expander. It asks the server nothing until the first query.

        model: By default the packaged English one. Its decisions outrank all else.
        client, index: An Elasticsearch or OpenSearch client, and the index or alias that is searched.
        fields: Names or patterns of the fields that hold the user's search text. It is required.
        ranking: How added terms count. By default "relevance", or "exact_first" without a client.
        threshold, max_synonyms: The least score of a synonym, and the most to add for a typed term.
        approved_only: Whether only your own pairs, and repairs, may add hits. Other synonyms then order them.
        repair: Whether to mend typos, and to add other spellings of compounds and units.
        relax: Whether to fill a nearly empty page with hits that lack a word, or hold only related ones.
        encoder: The one that the model was trained with, to run on each query: a folder, name or function.
        pin, block: Terms always to add for a typed one, and terms or pairs never to add.
        field_types, stop_words: Without a client, what the mapping and the analyzer would tell.
        max_clauses: The most Lucene clauses of the whole expanded query.
        timeout: The seconds after which a query is returned unexpanded.
        cache_size, cache_seconds: How many counts and tokens are remembered, and for how long.
        """
        if not isinstance(model, Model | None):
            raise TypeError(
                "The first argument is the model. Name the others, as in Expander(client=client, ...)."
            )
        if client is not None and not hasattr(client, "search"):
            raise TypeError("client is an Elasticsearch or OpenSearch object, like Elasticsearch(url).")
        if (client is None) != (index is None):
            raise RelsimError("A client and an index go together. Give both, or neither.")
        if ranking not in (None, *RANKINGS):
            raise RelsimError(
                f"There is no ranking {ranking!r}. Choose 'relevance', 'blend', 'exact_first' or 'feedback'."
            )
        if ranking not in (None, "exact_first") and client is None:
            raise RelsimError(
                f"{ranking!r} needs the index's statistics. Give a client, or use 'exact_first'."
            )
        if relax and client is None:
            raise RelsimError("relax needs the index, to see how many hits there are. Give a client.")
        if encoder is not None and (client is None or ranking in ("blend", "exact_first")):
            raise RelsimError("An encoder needs a client, and the ranking 'relevance' or 'feedback'.")
        if client is not None and (field_types is not None or stop_words is not None):
            raise RelsimError(
                "With a client, field types and stop words come from the index. Leave them out."
            )
        _check_numbers(Integral, max_synonyms=max_synonyms, max_clauses=max_clauses, cache_size=cache_size)
        _check_numbers(Real, threshold=threshold, timeout=timeout, cache_seconds=cache_seconds)
        if not isinstance(field_types, Mapping | None):
            raise RelsimError('field_types is no dict. Write it like field_types={"sku": "keyword"}.')
        if max_synonyms < 0 or min(max_clauses, timeout, cache_size, cache_seconds) <= 0:
            raise RelsimError("max_synonyms must be 0 or more, and the limits, timeout and cache above 0.")
        if isinstance(stop_words, str):
            raise RelsimError("stop_words is one string. Give a list of words.")
        self.model = load() if model is None else model
        self.ranking = ranking or ("exact_first" if client is None else "relevance")
        self._pins = pin_rules(pin, block)
        dropped = None if stop_words is None else frozenset(word.lower() for word in stop_words)
        thesaurus = Thesaurus(self.model, threshold, dropped or ())
        lookups = None if index is None else Lookups(index, cache_size, cache_seconds)
        self._setup = Setup(
            model=self.model,
            decisions=self.model.overlay.changed(self._pins),
            approved_only=approved_only,
            thesaurus=thesaurus,
            repairer=Repairer(self.model) if repair else None,
            compounds=CompoundFinder(self.model)
            if repair and self.model.resolver.splitter.splits_words
            else None,
            judge=Judge(self.model),
            related=RelatedFinder(self.model, _encoder_of(encoder)),
            related_as=AddedAs.FEEDBACK if ranking == "feedback" else AddedAs.RELATED,
            ranking=ExactFirst() if self.ranking == "exact_first" else Blend(),
            fields=_field_names(fields),
            max_synonyms=max_synonyms,
            lookups=lookups,
            schema=Schema.from_types(field_types or {}),
            stop_words=dropped,
        )
        rewards = self.ranking in ("relevance", "feedback")
        related_words = ranking == "feedback" or (rewards and self.model.metadata.is_adapted)
        self._chain = chain_of(rewards=rewards, related_words=related_words, relaxes=relax)
        self._max_clauses = max_clauses
        self._client, self._timeout = client, timeout
        self._free_threads = BoundedSemaphore(MAX_IN_FLIGHT)
        self._tasks: set[asyncio.Task[Expansion]] = set()
        # Threads may race on these two, which at worst moves a pause by one request.
        self._failures, self._paused_until = 0, 0.0

    @property
    def decisions(self) -> Decisions:
        """The model's, with the pins and blocks."""
        return self._setup.decisions

    def with_overlay(self, decisions: Decisions, approved_only: bool | None = None) -> Self:
        """A copy under these decisions in place of the model's. It shares all the caches."""
        expander = copy(self)
        expander.model = self.model.with_overlay(decisions)
        expander._setup = replace(
            self._setup,
            decisions=decisions.changed(self._pins) if self._pins else decisions,
            approved_only=self._setup.approved_only if approved_only is None else approved_only,
        )
        return expander

    def forms_of(self, addition: Addition) -> list[str]:
        """The added term, and the inflection of it that is searched for too."""
        return [addition.term, *self._setup.thesaurus.forms_of(addition.term, addition.typed)]

    def _start(self, query: Any) -> Expansion | tuple[Steps[Expansion], Request]:
        """The expansion if it needs no request, or else its steps and the first request."""
        try:
            body = plain_copy(query)
        except TooDeepError as error:
            return Expansion(query, notes=[str(error)])
        if not isinstance(body, dict):
            raise TypeError(
                f"A query is a dict or an elasticsearch.dsl query, not {type(query).__name__}. "
                'Wrap text like {"match": {"title": text}}.'
            )
        steps = expand(body, self._chain, self._setup, self._max_clauses)
        if not isinstance(step := advance(steps), Request):
            return step
        if time.monotonic() < self._paused_until:
            return Expansion(body, error="The index failed to answer lately, so it was not asked.")
        return steps, step

    def _fall_back(self, query: Any, error: Exception) -> Expansion:
        if isinstance(error, ClientMismatchError):
            raise error
        if isinstance(error, TimeoutError):
            error = RequestError(f"The server took over {self._timeout:g} s.", is_ill_health=True)
        if isinstance(error, RequestError) and error.is_ill_health:
            self._failures += 1
            if self._failures >= _FAILURES_BEFORE_PAUSE:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        cause = _cause(error)
        logger.warning("The query was left unexpanded. %s", cause)
        return Expansion(plain_copy(query), error=cause)


class Expander(_Base):
    """Adds synonyms to queries. Threads can share one. docs/search.md describes it in full."""

    def expand(self, query: Any) -> Query:
        """A new query that finds all that `query` does, and what its synonyms find.

        `query` is a dict, an `elasticsearch.dsl` query or a whole search body.
        """
        return self.explain(query).query

    def explain(self, query: Any) -> Expansion:
        """The new query, with what was added and why."""
        deadline = time.monotonic() + self._timeout
        if isinstance(started := self._start(query), Expansion):
            return started
        outcome: Future[Expansion] = Future()
        try:
            if not self._free_threads.acquire(timeout=max(0, deadline - time.monotonic())):
                raise TimeoutError
            # Only a thread gives a deadline that holds whatever the client's retries and timeouts are.
            Thread(target=copy_context().run, args=(self._finish, *started, outcome), daemon=True).start()
            expansion = outcome.result(deadline - time.monotonic())
        except Exception as error:
            return self._fall_back(query, error)
        self._failures = 0
        return expansion

    def _finish(self, steps: Steps[Expansion], step: Request, outcome: Future[Expansion]) -> None:
        try:
            outcome.set_result(
                drive(steps, step, partial(send, self._client, timeout=_PATIENCE * self._timeout))
            )
        except Exception as error:
            outcome.set_exception(error)
        finally:
            self._free_threads.release()


class AsyncExpander(_Base):
    """`Expander` for `AsyncElasticsearch` and `AsyncOpenSearch`. Use each in one event loop at a time."""

    async def expand(self, query: Any) -> Query:
        """As `Expander.expand`."""
        return (await self.explain(query)).query

    async def explain(self, query: Any) -> Expansion:
        """As `Expander.explain`."""
        deadline = time.monotonic() + self._timeout
        if isinstance(started := self._start(query), Expansion):
            return started
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                while len(self._tasks) >= MAX_IN_FLIGHT:
                    await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
                task = asyncio.create_task(
                    drive_async(
                        *started, partial(send_async, self._client, timeout=_PATIENCE * self._timeout)
                    )
                )
                self._tasks.add(task)
                task.add_done_callback(self._forget)
                expansion = await asyncio.shield(task)  # so that a late reply still fills the cache
        except Exception as error:
            return self._fall_back(query, error)
        self._failures = 0
        return expansion

    def _forget(self, task: asyncio.Task[Expansion]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # or asyncio would log a late failure that nobody awaits
