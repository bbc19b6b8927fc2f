"""`relsim synonyms --table --queries`: the review queue for a spreadsheet."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from spacy_relsim.commands.common import warn

from ..dsl.schema import Field
from ..expander import Expander
from ..service.review_queue import ReviewQueue
from .options import Operator
from .search import text_query

COLUMNS = "decision", "word1", "word2", "score", "relation", "searches", "example"


def queue_rows(
    searches: Counter[str],
    expander: Expander,
    fields: dict[str, Field],
    on_progress: Callable[[str, int, int], None],
) -> list[dict[str, Any]]:
    """The undecided pairs that the searches bring into play, those in the most searches first."""
    queue = ReviewQueue(expander.model, searches)
    while (text := queue.next_query()) is not None:
        queue.record(expander.explain(text_query(text, fields, Operator.OR)))
        on_progress("Expanding queries", queue.done, queue.total)
    if queue.total < len(searches):
        warn(f"Only the {queue.total:,} commonest of {len(searches):,} queries were expanded.")
    if queue.failed:
        warn(f"{queue.failed:,} queries were left out, since the server gave no answer about them.")
    rows = [
        ("", added.typed, added.term, round(added.score, 3), added.relation, pair.searches, pair.example)
        for pair in queue.undecided(expander.model)
        for added in [pair.addition]
    ]
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]
