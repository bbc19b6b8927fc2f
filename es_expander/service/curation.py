"""The routes by which the page shows searches and the queue. They show documents."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from ..backend.transport import RequestError
from ..dsl.clauses import Query
from ..expander import AsyncExpander
from ..rewriters.query import Addition
from .api import Body
from .current import HOW_TO_WRITE, Current
from .hits import HitFinder
from .wording import reason_for

_MAX_TEXT_CHARS = 300
_PAIRS_SHOWN, _RULES_SHOWN = 5, 20


class Search(Body):
    text: str = Field(min_length=1, max_length=_MAX_TEXT_CHARS)


def curation_routes(current: Current, finder: HitFinder) -> APIRouter:
    routes = APIRouter()

    async def described(
        expander: AsyncExpander, added: list[tuple[Query, Query, Addition]]
    ) -> list[dict[str, Any]]:
        """Each addition to a plain query with its reason, and with its hits unless it only orders them."""
        searches = [
            (plain, expanded, expander.forms_of(one))
            for plain, expanded, one in added
            if one.relation.adds_hits
        ]
        found = iter(await asyncio.to_thread(finder.brought, searches))
        return [
            {
                "typed": one.typed,
                "term": one.term,
                "is_accepted": expander.decisions.ruling(one.typed, one.term, in_search=True) is not None,
                "is_spelling": one.relation.is_spelling,
                "reason": reason_for(one, expander.model),
                "brought": next(found) if one.relation.adds_hits else None,
            }
            for *_, one in added
        ]

    @routes.get("/state")
    async def state() -> dict[str, Any]:
        """The page asks every few seconds, and shows its view anew when `version` changes."""
        model, queue = current.expander.model, current.queue
        return {
            "index": finder.index,
            "read_only": None if current.file else HOW_TO_WRITE,
            "fault": current.fault,
            "version": f"{model.id} {model.overlay.version} {queue.done == queue.total}",
        }

    @routes.post("/search")
    async def search(asked: Search) -> dict[str, Any]:
        expander, plain = current.expander, current.query_of(asked.text)
        if (expansion := await expander.explain(plain)).error:
            raise RequestError(expansion.error)
        sides = await asyncio.to_thread(finder.side_by_side, plain, expansion.query)
        added = await described(expander, [(plain, expansion.query, one) for one in expansion.added])
        overlay = expander.model.overlay
        barring = [rule for rule in overlay.naming(asked.text) if not rule.is_accepted]
        barring = [rule for rule in barring if any(overlay.is_in(term, asked.text) for term in rule.left)]
        return {
            "plain": sides[0],
            "expanded": sides[1],
            "added": added,
            "barred": [rule._asdict() for rule in sorted(barring)[:_RULES_SHOWN]],
            "corrected": expansion.corrected,
        }

    @routes.get("/queue")
    async def queue(skip: Annotated[int, Field(ge=0)] = 0) -> dict[str, Any]:
        expander, queue = current.undecided, current.queue
        progress = {"read": queue.done, "unread": queue.total - queue.done}
        waiting = await asyncio.to_thread(queue.undecided, current.expander.decisions)
        pairs, added = waiting[skip : skip + _PAIRS_SHOWN], []
        for pair in pairs:
            plain = current.query_of(pair.example)
            added.append((plain, await expander.expand(plain), pair.addition))
        rows = await described(expander, added)
        for row, pair in zip(rows, pairs, strict=True):
            row |= {"searches": pair.searches, "example": pair.example}
        return progress | {"total": len(waiting), "size": _PAIRS_SHOWN, "pairs": rows}

    return routes
