"""The routes that the page calls. They show documents and change the model."""

import asyncio
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import AfterValidator, Field

from spacy_relsim import Decision, Model, OneWay, RelsimError

from ..dsl.clauses import Query
from ..rewriters.query import Addition
from ..synonyms.thesaurus import Thesaurus
from .api import Body, Term
from .current import HOW_TO_WRITE, Current
from .guard import PAGE_PREFIX
from .hits import Found, HitFinder
from .review_queue import ONLY_ORDERING, decisions_by_pair, pair_key

_MAX_TEXT_CHARS = 300
_PAIRS_SHOWN = 5
_REASONS = {
    "pinned": "The service was started with this pin.",
    "repair": "The typed word looks like a typo of it.",
    "spelling": "It is another way to write what was typed.",
    "feedback": "The best hits share it.",
}

Typed = Annotated[Term, AfterValidator(lambda text: " ".join(text.split()))]


class Search(Body):
    text: str = Field(min_length=1, max_length=_MAX_TEXT_CHARS)


class Verdict(Body):
    first: Typed
    second: Typed
    verdict: Literal["both", "one_way", "reject", "undo"]


def page_routes(current: Current, finder: HitFinder) -> APIRouter:
    """They are left out of the OpenAPI description, since only the page relies on them."""
    routes = APIRouter(prefix=PAGE_PREFIX.rstrip("/"), include_in_schema=False)
    thesaurus_of = lru_cache(1)(Thesaurus)

    def described(model: Model, added: list[tuple[Query, Query, Addition]]) -> list[dict[str, Any]]:
        """Each addition to a plain query with its reason, and with its hits unless it only orders them."""
        adding = [one for one in added if one[2].relation not in ONLY_ORDERING]
        forms_of = thesaurus_of(model).forms_of
        searches = [(*queries, [one.term, *forms_of(one.term, one.typed)]) for *queries, one in adding]
        found = iter(finder.brought(searches))  # type: ignore[arg-type]
        return [
            one._asdict()
            | {
                "reason": _reason(model, one),
                "brought": None if one.relation in ONLY_ORDERING else next(found),
            }
            for *_, one in added
        ]

    @routes.get("/state")
    def state() -> dict[str, Any]:
        return {
            "index": finder.index,
            "read_only": None if current.folder else HOW_TO_WRITE,
            "decisions": [
                {"first": one.first, "second": one.second, "verdict": _verdict(one)}
                for one in current.expander.model.decisions
            ],
        }

    @routes.post("/search")
    async def search(asked: Search) -> dict[str, Any]:
        expander, plain = current.expander, current.query_of(asked.text)
        expansion = await expander.explain(plain)
        sides: list[Found] = await asyncio.to_thread(finder.side_by_side, plain, expansion.query)
        added = [(plain, expansion.query, one) for one in expansion.added]
        return {
            "plain": sides[0],
            "expanded": sides[1],
            "added": await asyncio.to_thread(described, expander.model, added),
            "notes": [*expansion.notes, *([f"Not expanded. {expansion.error}"] if expansion.error else [])],
        }

    @routes.get("/queue")
    async def queue(skip: Annotated[int, Field(ge=0)] = 0) -> dict[str, Any]:
        expander, queue = current.expander, current.queue
        progress = {"done": queue.done, "total": queue.total, "failed": queue.failed}
        waiting = await asyncio.to_thread(queue.undecided, expander.model)
        pairs, added = waiting[skip : skip + _PAIRS_SHOWN], []
        for pair in pairs:
            plain = current.query_of(pair.example)
            added.append((plain, await expander.expand(plain), pair.addition))
        rows = await asyncio.to_thread(described, expander.model, added)
        for row, pair in zip(rows, pairs, strict=True):
            row |= {"searches": pair.searches, "example": pair.example}
        return progress | {"waiting": len(waiting), "pairs": rows}

    @routes.post("/decide")
    async def decide(asked: Verdict) -> dict[str, Any]:
        model, first, second = current.expander.model, asked.first, asked.second
        if not all(term.isprintable() and any(map(str.isalnum, term)) for term in (first, second)):
            raise RelsimError("A term needs a letter or a digit, and no hidden characters. Type it again.")
        if len(key := pair_key(model, first, second)) == 1:
            raise RelsimError("The two terms are forms of one, which is left to the index's analyzer.")
        before = decisions_by_pair(model).get(key)
        if asked.verdict == "undo":
            await current.decide(undo=[(first, second)])
        else:
            kind = OneWay if asked.verdict == "one_way" else Decision
            await current.decide([kind(first, second, asked.verdict != "reject")])
        if before is None:
            return {"reversal": {"first": first, "second": second, "verdict": "undo"}}
        return {"reversal": {"first": before.first, "second": before.second, "verdict": _verdict(before)}}

    return routes


def _verdict(decision: Decision) -> str:
    return "reject" if not decision.is_accepted else "one_way" if decision.is_one_way else "both"


def _reason(model: Model, addition: Addition) -> str:
    if addition.relation in _REASONS:
        return _REASONS[addition.relation]
    if addition.relation == "related":
        return "It is close in meaning, or often goes with what was typed."
    _, basis, *details = str(model.explain(addition.typed, addition.term)).splitlines()
    return " ".join([basis, *(line for line in details if line.endswith("."))])
