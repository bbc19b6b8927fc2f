"""Learns by searching what the mapping would tell, for a user who may not see it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..dsl.clauses import Query
from ..dsl.hits import hit_texts
from ..dsl.schema import Schema
from .probes import Probe, count_request, read_counts
from .steps import Steps
from .transport import Request, msearch_request, read_msearch

_SAMPLED_DOCUMENTS = 20
_TRIAL = "phrase trial"
_LONG_WORD = re.compile(r"\b[^\W\d_]{6,30}\b")


def reader_schema(index: str) -> Steps[Schema]:
    """The schema with the read privilege alone, which shows positions and n-grams only by trying them."""
    schema = Schema.from_field_caps((yield Request("field_caps", {"index": index, "fields": "*"})))
    if not (names := list(schema.text_fields({"*": 1}))):
        return schema
    phrased = yield from _accepted(index, {name: Probe("phrase", name, _TRIAL).query() for name in names})
    # `semantic_text` passes for text here, but takes neither phrases nor, on older servers, this.
    trials = {
        name: {"multi_match": {"query": _TRIAL, "fields": [name]}} for name in names if name not in phrased
    }
    matched = phrased | (yield from _accepted(index, trials))
    with_ngrams = yield from _with_ngrams(index, schema, [name for name in names if name in matched])
    fields = {
        name: replace(
            schema.fields[name],
            is_text=name in matched,
            has_positions=name in phrased,
            has_ngrams=name in with_ngrams or schema.fields[name].has_ngrams,
        )
        for name in names
    }
    return Schema(schema.fields | fields)


def _accepted(index: str, queries: dict[str, Query]) -> Steps[set[str]]:
    """The names of the queries that the server runs."""
    bodies = [{"size": 0, "query": query} for query in queries.values()]
    replies = (yield msearch_request(index, bodies))["responses"] if bodies else []
    return {
        name
        for name, reply in zip(queries, replies, strict=True)
        if "error" not in reply and not reply["_shards"]["failed"]
    }


def _with_ngrams(index: str, schema: Schema, names: Sequence[str]) -> Steps[set[str]]:
    """The fields in which two successive prefixes of a document's word both find that document."""
    trials: list[tuple[str, Query]] = []
    for name, hits in (yield from _samples(index, schema, names)).items():
        words = [(hit, found[0]) for hit in hits if (found := _LONG_WORD.search(" ".join(hit_texts(hit))))]
        for hit, word in words[:1]:
            prefixes = [
                Probe("all", name, word[:n], schema.fields[name].nested_path).query() for n in range(2, 6)
            ]
            own = {"ids": {"values": [hit["_id"]]}}
            trials += [(name, {"bool": {"filter": [own, *pair]}}) for pair in pairwise(prefixes)]
    counts = read_counts((yield count_request(index, (query for _, query in trials)))) if trials else []
    return {name for (name, _), count in zip(trials, counts, strict=True) if count}


def _samples(index: str, schema: Schema, names: Sequence[str]) -> Steps[dict[str, list[Any]]]:
    bodies = [
        {
            "query": Probe("exists", name, "", schema.field(name).nested_path).query(),
            "size": _SAMPLED_DOCUMENTS,
            "fields": schema.holders_of([name]),
            "_source": False,
        }
        for name in names
    ]
    # A field that the server cannot fetch, as without `_source`, gives no sample.
    replies = zip(names, (yield msearch_request(index, bodies))["responses"] if names else [], strict=True)
    return {name: read_msearch(reply)["hits"] for name, reply in replies if reply.get("status") != 400}
