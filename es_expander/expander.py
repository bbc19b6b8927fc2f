"""The expanders, which run the chain's requests against a deadline and fall back on the original query."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from contextvars import copy_context
from functools import partial
from numbers import Integral, Real
from os import PathLike
from threading import BoundedSemaphore, Thread
from typing import Any, Literal

from spacy_relsim import Model, RelsimError, load

from .backend.lookups import Lookups
from .backend.steps import Steps, advance, drive, drive_async
from .backend.transport import ClientMismatchError, Request, RequestError, send, send_async
from .dsl.clauses import Query, read_boosts
from .dsl.schema import Schema
from .dsl.tree import TooDeepError, plain_copy
from .ranking.rankings import Blend, ExactFirst, Ranking
from .rewriters.candidates import CandidateFinder
from .rewriters.chain import Chain
from .rewriters.feedback import FeedbackRewriter
from .rewriters.pins import AccentedPins
from .rewriters.query import Expansion, Rewriter
from .rewriters.related import RelatedRewriter, WordRewards, related_finder
from .rewriters.relax import RelaxRewriter
from .rewriters.rewards import RewardRewriter
from .rewriters.synonyms import SynonymRewriter
from .synonyms.repair import Repairer
from .synonyms.sense_check import SenseCheck
from .synonyms.thesaurus import DEFAULT_THRESHOLD, Terms, Thesaurus

logger = logging.getLogger("es_expander")

RANKINGS: dict[str, Ranking] = {
    "relevance": Blend(),
    "blend": Blend(),
    "exact_first": ExactFirst(),
    "feedback": Blend(),
}
DEFAULT_MAX_SYNONYMS = 6
MAX_IN_FLIGHT = 16  # queries that one expander asks the server about at a time
_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 5.0
_PATIENCE = 10  # a late reply still fills the cache, for this many times the timeout


def _check_numbers(kind: type, **options: object) -> None:
    for name, value in options.items():
        if not isinstance(value, kind):
            raise RelsimError(f"{name} is {value!r}. Give a {'whole ' * (kind is Integral)}number.")


@contextmanager
def _failure_logged() -> Iterator[None]:
    """For work that no query waits for."""
    try:
        yield
    except Exception as error:
        logger.warning("The sample of the index was not renewed. %s", _cause(error))


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, RelsimError) else f"The server's reply was odd: {error!r}."


def _better(first: Expansion, second: Expansion) -> Expansion:
    """Of the expansions by the first page of a sample and by all of it."""
    return first if second.error else second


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
        repair: bool = True,
        relax: bool = False,
        encoder: str | PathLike[str] | Callable[[Sequence[str]], Any] | None = None,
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

        model: By default the packaged English one.
        client, index: An Elasticsearch or OpenSearch client, and the index or alias that is searched.
        fields: Names or patterns of the fields that hold the user's search text. No other gets a term.
        ranking: How added terms count. By default "relevance", or "exact_first" without a client.
        threshold, max_synonyms: The least score of a synonym, and the most to add for a typed term.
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
            raise TypeError("The first argument is the model. Write Expander(client=client, index='name').")
        if client is not None and not hasattr(client, "search"):
            raise TypeError("client is an Elasticsearch or OpenSearch object, like Elasticsearch(url).")
        if (client is None) != (index is None):
            raise RelsimError("A client and an index go together. Give both, or neither.")
        if ranking not in (None, *RANKINGS):
            raise RelsimError(
                f"There is no ranking {ranking!r}. Choose 'relevance', 'blend', 'exact_first' or 'feedback'."
            )
        if ranking and RANKINGS[ranking].needs_counts and client is None:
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
        named = (
            None
            if fields is None
            else list(read_boosts([fields] if isinstance(fields, str) else list(dict.fromkeys(fields))) or ())
        )
        if named == []:
            raise RelsimError(
                'fields names no field. Write it like fields=["title", "body"], or leave it out.'
            )
        self.model = load() if model is None else model
        self.ranking = ranking or ("exact_first" if client is None else "relevance")
        dropped = None if stop_words is None else frozenset(word.lower() for word in stop_words)
        thesaurus = Thesaurus(self.model, threshold, pin, block, dropped or ())
        lookups = None if index is None else Lookups(index, cache_size, cache_seconds, thesaurus.base_of)
        rewriters: list[Rewriter] = [SynonymRewriter(max_synonyms, max_clauses), AccentedPins(thesaurus)]
        if self.ranking in ("relevance", "feedback"):
            rewriters.append(RewardRewriter(self.model.vocabulary.stop_words, max_clauses))
            rewards = WordRewards(self.model, thesaurus, max_clauses)
            if related := related_finder(self.model, encoder):
                rewriters.append(RelatedRewriter.of(rewards, related.find))
            if ranking == "feedback" and lookups:
                rewriters.append(FeedbackRewriter(lookups, self.model.vocabulary, rewards))
        if relax and lookups:
            rewriters.append(RelaxRewriter(lookups, self.model))
        schema = Schema.from_types(field_types or {})
        finder = CandidateFinder(
            thesaurus, Repairer(self.model) if repair else None, SenseCheck(self.model), lookups
        )
        self._samples = lookups.samples if lookups else None
        self._chain = Chain(
            finder, rewriters, RANKINGS[self.ranking], max_clauses, named, lookups, schema, dropped
        )
        self._client, self._timeout = client, timeout
        self._free_threads = BoundedSemaphore(MAX_IN_FLIGHT)
        self._tasks: set[asyncio.Task[Expansion]] = set()
        # Threads may race on these two, which at worst moves a pause by one request.
        self._failures, self._paused_until = 0, 0.0

    def _start(self, query: Any) -> Expansion | tuple[Steps[Expansion], Request]:
        """The expansion if it needs no request, or else its steps and the first request."""
        try:
            copy = plain_copy(query)
        except TooDeepError as error:
            return Expansion(query, notes=[str(error)])
        if not isinstance(copy, dict):
            raise TypeError(
                f"A query is a dict or an elasticsearch.dsl query, not {type(query).__name__}. "
                'Wrap text like {"match": {"title": text}}.'
            )
        steps = self._chain.expand(copy)
        if not isinstance(step := advance(steps), Request):
            return step
        if time.monotonic() < self._paused_until:
            return Expansion(copy, error="The index failed to answer lately, so it was not asked.")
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
        expansion = self._explain(query, deadline)
        if not expansion.error and self._samples and (reading := self._samples.due()):
            read: Future[None] = Future()
            Thread(target=copy_context().run, args=(self._read, reading.steps, read), daemon=True).start()
            if reading.is_first and wait([read], (deadline - time.monotonic()) / 2).done:
                return _better(expansion, self._explain(query, deadline))
        return expansion

    def _read(self, steps: Steps[None], read: Future[None]) -> None:
        with _failure_logged(), closing(steps):
            drive(steps, advance(steps), partial(send, self._client, timeout=_PATIENCE * self._timeout))
        read.set_result(None)

    def _explain(self, query: Any, deadline: float) -> Expansion:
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
        expansion = await self._explain(query, deadline)
        if not expansion.error and self._samples and (reading := self._samples.due()):
            self._reading = read = asyncio.create_task(
                self._read(reading.steps)
            )  # the loop keeps no task alive
            if (
                reading.is_first
                and (await asyncio.wait([read], timeout=(deadline - time.monotonic()) / 2))[0]
            ):
                return _better(expansion, await self._explain(query, deadline))
        return expansion

    async def _read(self, steps: Steps[None]) -> None:
        with _failure_logged(), closing(steps):
            await drive_async(
                steps, advance(steps), partial(send_async, self._client, timeout=_PATIENCE * self._timeout)
            )

    async def _explain(self, query: Any, deadline: float) -> Expansion:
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
