"""The expander in use, which follows its model's folder and its decisions file."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.api import own_folder
from spacy_relsim.decisions.changes import Change
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.model.storage import ARRAY_FILE, MANIFEST, read_folder
from spacy_relsim.review.decisions_file import DecisionsFile
from spacy_relsim.util.atomic import stamp_of

from ..dsl.clauses import Query
from ..expander import AsyncExpander
from ..rewriters.query import Expansion
from .review_queue import ReviewQueue

logger = logging.getLogger(__name__)

HOW_TO_WRITE = (
    "Nothing can be saved here. Ask whoever runs relsim to start it with --decisions decisions.tsv."
)
POLL_SECONDS = 0.5
_RETRY_SECONDS = 2.0
_FIRST_TEXT = "new house"  # any words make an expander read the mapping


class Current:
    """A request reads `expander` once, so that it is answered by one model from start to end."""

    def __init__(
        self,
        name: Path | None,
        decisions: Path | None,
        make_expander: Callable[[Model], AsyncExpander],
        query_of: Callable[[str], Query],
        searches: Counter[str] | None = None,
        changing: Callable[[Query, Expansion], Collection[str]] = lambda plain, expansion: (),
    ) -> None:
        """`name` is as `load` takes it. `searches` is the query log that the queue comes from."""
        self.query_of, self._make_expander, self._searches = query_of, make_expander, searches or Counter()
        self._changing_terms = changing
        self._folder = folder = own_folder(name)
        self._stamp = folder and _stamps(folder)
        model = Model(read_folder(folder, mapped=False)) if folder else load(name)
        self.file = DecisionsFile(decisions, model.overlay) if decisions else None
        self.fault: str | None = None  # of the file, whose last good decisions are then in use
        self._use(make_expander(model.with_overlay(self.file.read()) if self.file else model))
        self.reloads = 0
        self._changing = asyncio.Lock()

    async def warm(self, expander: AsyncExpander) -> None:
        """Does the work of a first query, so that no user's query waits for it."""
        with suppress(RelsimError):  # the server may be down
            await expander.explain(self.query_of(_FIRST_TEXT))

    async def change(self, plan: Callable[[Decisions], Change]) -> Change:
        """Saves what `plan` makes of the latest decisions. The next request obeys it."""
        async with self._changing:
            if self.file is None:
                raise RelsimError(HOW_TO_WRITE)
            try:
                return await asyncio.to_thread(self.file.change, plan)
            finally:
                self._obey(self.file.decisions)

    async def watch_files(self) -> None:
        """Runs until it is cancelled."""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            async with self._changing:
                await self._reload_model()
                await self._reload_decisions()

    async def fill_queue(self) -> None:
        """Runs until it is cancelled. It expands one query at a time, between those of the applications."""
        while self._searches:
            queue = self.queue
            while queue is self.queue and (text := queue.next_query()) is not None:
                try:
                    queue.record(*await self._explain(text))
                except RelsimError:
                    await asyncio.sleep(_RETRY_SECONDS)
                await asyncio.sleep(0)
            await asyncio.sleep(POLL_SECONDS)

    async def _explain(self, text: str) -> tuple[Expansion, Collection[str]]:
        try:
            expansion = await self.undecided.explain(plain := self.query_of(text))
            return expansion, await asyncio.to_thread(self._changing_terms, plain, expansion)
        except Exception as error:  # one odd query must not end the queue, or be logged with a traceback
            return Expansion({}, error=type(error).__name__), ()

    async def _reload_decisions(self) -> None:
        try:
            if self.file:
                self._obey(await asyncio.to_thread(self.file.read))
            self.fault = None
        except RelsimError as error:
            if str(error) != self.fault:
                logger.warning("The last good decisions were kept. %s", error)
            self.fault = str(error)

    async def _reload_model(self) -> None:
        if self._folder is None or (stamp := _stamps(self._folder)) == self._stamp:
            return
        self._stamp = stamp
        try:
            if made := await asyncio.to_thread(self._new_expander, self._folder):
                await self.warm(made)
                self.file = self.file and DecisionsFile(self.file.path, made.model.overlay)
                self._use(made)
                self.reloads += 1
                logger.info("Now using model %s.", made.model.id)
        except Exception as error:
            logger.warning("The model in use was kept. %s", error)

    def _new_expander(self, folder: Path) -> AsyncExpander | None:
        """With the decisions in use, since their file may have a fault. None if the model is the same."""
        model, old = Model(read_folder(folder, mapped=False)), self.expander.model
        return (
            None
            if model.id == old.id
            else self._make_expander(model.with_overlay(model.overlay.changed(old.overlay)))
        )

    def _use(self, expander: AsyncExpander) -> None:
        self.expander = expander
        # The queue holds decided pairs too, so that any can be back in it once its decision is undone.
        self.undecided = expander.with_overlay(Decisions(expander.model.vocabulary), approved_only=False)
        self.queue = ReviewQueue(expander.model, self._searches)

    def _obey(self, decisions: Decisions) -> None:
        if decisions is not self.expander.model.overlay:
            self.expander = self.expander.with_overlay(decisions)


def _stamps(folder: Path) -> dict[str, tuple[int, ...] | None]:
    """Of each of a model's files, since a copy may bring the manifest before the arrays."""
    names = (path.name for path in folder.glob("*"))
    return {name: stamp_of(folder / name) for name in names if name == MANIFEST or ARRAY_FILE.fullmatch(name)}
