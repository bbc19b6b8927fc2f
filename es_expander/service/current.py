"""The expander in use, which is replaced whenever its model's folder changes."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from spacy_relsim import Decision, Model, RelsimError, load
from spacy_relsim.api import review_folder
from spacy_relsim.model.storage import folder_stamp

from ..dsl.clauses import Query
from ..expander import AsyncExpander
from ..rewriters.query import Expansion
from .review_queue import ReviewQueue

logger = logging.getLogger(__name__)

HOW_TO_WRITE = (
    "The packaged model is never changed. To make decisions, copy it with "
    "python -c \"import spacy_relsim; spacy_relsim.load().to_disk('my-model')\" "
    "and serve with --model my-model."
)
POLL_SECONDS = 0.5
_RETRY_SECONDS = 5.0
_FIRST_TEXT = "new house"  # any words make an expander read the mapping and a sample


class Current:
    """A request reads `expander` once, so that it is answered by one model from start to end."""

    def __init__(
        self,
        folder: Path | None,
        make_expander: Callable[[Model], AsyncExpander],
        query_of: Callable[[str], Query],
        searches: Counter[str] | None = None,
    ) -> None:
        """`folder` is None for the packaged model. `searches` is the query log that the queue comes from."""
        self.folder, self.query_of = folder, query_of
        self._make_expander, self._searches = make_expander, searches or Counter()
        self._stamp = folder and folder_stamp(folder)
        self.expander = make_expander(load(folder))
        self.queue = ReviewQueue(self.expander.model, self._searches)
        self.reloads = 0
        self._changing = asyncio.Lock()

    async def warm(self, expander: AsyncExpander) -> None:
        """Does the work of a first query, so that no user's query waits for it."""
        await expander.explain(self.query_of(_FIRST_TEXT))

    async def decide(self, decisions: Sequence[Decision] = (), undo: Sequence[tuple[str, str]] = ()) -> None:
        """Saves the change to the folder. The next request obeys it."""
        if self.folder is None:
            raise RelsimError(HOW_TO_WRITE)
        async with self._changing:
            await self._reload()  # so that a retraining just before this still renews the queue
            await self._use(await asyncio.to_thread(review_folder, self.folder, decisions, undo))

    async def watch_folder(self) -> None:
        """Runs until it is cancelled."""
        while self.folder:
            await asyncio.sleep(POLL_SECONDS)
            async with self._changing:
                await self._reload()

    async def fill_queue(self) -> None:
        """Runs until it is cancelled. It expands one query at a time, between those of the applications."""
        while self._searches:
            queue = self.queue
            while queue is self.queue and (text := queue.next_query()) is not None:
                try:
                    queue.record(await self._explain(text))
                except RelsimError:
                    await asyncio.sleep(_RETRY_SECONDS)
                await asyncio.sleep(0)
            await asyncio.sleep(POLL_SECONDS)

    async def _explain(self, text: str) -> Expansion:
        try:
            return await self.expander.explain(self.query_of(text))
        except Exception as error:  # one odd query must not end the queue, or be logged with a traceback
            return Expansion({}, error=type(error).__name__)

    async def _reload(self) -> None:
        if self.folder is None or (stamp := folder_stamp(self.folder)) == self._stamp:
            return
        self._stamp = stamp
        try:
            model = await asyncio.to_thread(load, self.folder)
            if model.id != self.expander.model.id:
                await self._use(model)
                self.queue = ReviewQueue(model, self._searches)
        except Exception as error:
            logger.warning("The model in use was kept. %s", error)

    async def _use(self, model: Model) -> None:
        expander = await asyncio.to_thread(self._make_expander, model)
        await self.warm(expander)
        self.expander, self.reloads = expander, self.reloads + 1
        logger.info("Now using model %s.", model.id)
