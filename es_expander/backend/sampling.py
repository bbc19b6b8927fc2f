"""Learns from an index's documents what its mapping does not say, or what a reader may not see of it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Query
from ..dsl.hits import hit_texts
from ..dsl.schema import Schema
from .probes import Probe, count_request, read_counts
from .steps import Steps
from .transport import Request, msearch_request, read_msearch

# Not tuned.
_SAMPLED_DOCUMENTS = 100
_SAMPLED_AMONG = 10_000  # in each shard
_SAMPLED_CHARS = 200  # of a value
_MAX_WORDS_OF_A_VALUE = 4
_ONE_WORD_SHARE = 0.9  # from which a field holds names or codes, even if none repeats
_DISTINCT_SHARE = 0.7  # up to which short values repeat as tenants and statuses do
_LONG_WORD = re.compile(r"\b[^\W\d_]{6,30}\b")


class Profile(NamedTuple):
    """What a sample shows of a text field."""

    is_prose: bool
    length: float  # in words, of the median value
    words: int  # distinct ones

    @classmethod
    def of(cls, values: Sequence[str]) -> "Profile":
        """From the sampled values. With none, the field is not known to be prose."""
        if not values:
            return cls(False, 0, 0)
        words = [tokens_in(value.casefold()) for value in values]
        # "acme-corp" is one name, and a text in ideographs has no spaces.
        lengths = [len(v.split()) if v.isascii() else len(own) for v, own in zip(values, words, strict=True)]
        repeats = median(lengths) <= _MAX_WORDS_OF_A_VALUE and len(set(values)) <= _DISTINCT_SHARE * len(
            values
        )
        is_prose = not repeats and lengths.count(1) < _ONE_WORD_SHARE * len(values)
        return cls(is_prose, median(lengths), len({word for own in words for word in own}))


def profiles(index: str, schema: Schema, names: Sequence[str]) -> Steps[dict[str, Profile]]:
    """The profile of each of these text fields, in one request."""
    samples = yield from _samples(index, schema, names, _SAMPLED_DOCUMENTS)
    return {
        name: Profile.of([text[:_SAMPLED_CHARS] for hit in hits for text in hit_texts(hit)])
        for name, hits in samples.items()
    }


def reader_schema(index: str) -> Steps[Schema]:
    """The schema with the read privilege alone, which shows positions and n-grams only by trying them."""
    schema = Schema.from_field_caps((yield Request("field_caps", {"index": index, "fields": "*"})))
    if not (names := list(schema.text_fields({"*": 1}))):
        return schema
    trials = [{"size": 0, "query": Probe("phrase", name, "phrase trial").query()} for name in names]
    replies = (yield msearch_request(index, trials))["responses"]
    with_ngrams = yield from _with_ngrams(index, schema, names)
    fields = {
        name: replace(
            schema.fields[name],
            has_positions="error" not in reply and not reply["_shards"]["failed"],
            has_ngrams=name in with_ngrams or schema.fields[name].has_ngrams,
        )
        for name, reply in zip(names, replies, strict=True)
    }
    return Schema(schema.fields | fields)


def _with_ngrams(index: str, schema: Schema, names: Sequence[str]) -> Steps[set[str]]:
    """The fields in which two successive prefixes of a document's word both find that document."""
    trials: list[tuple[str, Query]] = []
    for name, hits in (yield from _samples(index, schema, names, 20)).items():
        words = [(hit, found[0]) for hit in hits if (found := _LONG_WORD.search(" ".join(hit_texts(hit))))]
        for hit, word in words[:1]:
            prefixes = [
                Probe("all", name, word[:n], schema.fields[name].nested_path).query() for n in range(2, 6)
            ]
            own = {"ids": {"values": [hit["_id"]]}}
            trials += [(name, {"bool": {"filter": [own, *pair]}}) for pair in pairwise(prefixes)]
    counts = read_counts((yield count_request(index, (query for _, query in trials)))) if trials else []
    return {name for (name, _), count in zip(trials, counts, strict=True) if count}


def _samples(index: str, schema: Schema, names: Sequence[str], size: int) -> Steps[dict[str, list[Any]]]:
    bodies = [
        {
            "query": {
                "function_score": {
                    "query": Probe("exists", name, "", schema.field(name).nested_path).query(),
                    "random_score": {"seed": 0, "field": "_seq_no"},
                }
            },
            "size": size,
            "terminate_after": _SAMPLED_AMONG,
            "fields": schema.holders_of([name]),
            "_source": False,
        }
        for name in names
    ]
    # A field that the server cannot fetch, as without `_source`, gives no sample.
    replies = (yield msearch_request(index, bodies))["responses"]
    return {
        name: [] if reply.get("status") == 400 else read_msearch(reply)
        for name, reply in zip(names, replies, strict=True)
    }
