"""The texts of a search's best hits, which must not depend on the order of indexing."""

from collections.abc import Collection, Sequence
from typing import Any

from spacy_relsim.model.related_tables import READ_CHARS

from ..dsl.clauses import Query
from ..dsl.hits import strings_in

Hit = dict[str, Any]


def search_for_best(search: Query, fields: Sequence[str], size: int) -> Query:
    return search | {"size": size, "_source": False, "fields": list(fields), "track_total_hits": False}


def best_texts(hits: Sequence[Hit], size: int, fields: Collection[str]) -> list[tuple[str, str]]:
    """With their ids. A server breaks ties by age, so a full page loses those that tie with its last."""
    if len(hits) == size and hits[0]["_score"] != (last := hits[-1]["_score"]):
        hits = [hit for hit in hits if hit["_score"] != last]
    return sorted((text_of(hit, fields), hit["_id"]) for hit in hits)


def text_of(hit: Hit, fields: Collection[str] = ()) -> str:
    values = sorted(strings_in(hit.get("fields")), key=lambda pair: pair[0])
    own = dict.fromkeys(value[:READ_CHARS] for name, value in values if not fields or name in fields)
    return "\n".join(own)[:READ_CHARS]
