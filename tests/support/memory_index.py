"""An index in memory that answers as a client does, for tests that need hits but no scores."""

import asyncio
import re
from types import SimpleNamespace

_WHOLE = {"_shards": {"failed": 0}}


def _words(text):
    return re.findall(r"\w+", text.lower())


def _listed(value):
    return value if isinstance(value, list) else [value]


def _has_text(document, field, options):
    options = options if isinstance(options, dict) else {"query": options}
    typed, held = _words(options["query"]), _words(document.get(field, ""))
    needed = len(typed) if options.get("operator") == "and" else options.get("minimum_should_match", 1)
    return bool(typed) and sum(word in held for word in typed) >= (needed if typed[1:] else 1)


def _matches(document, query):
    ((kind, body),) = query.items()
    match kind:
        case "match":
            return all(_has_text(document, *item) for item in body.items())
        case "multi_match" if body.get("type") != "phrase":
            return any(_has_text(document, field, body) for field in body["fields"])
        case "multi_match":
            return any(_matches(document, {"match_phrase": {field: body}}) for field in body["fields"])
        case "match_phrase":
            ((field, options),) = body.items()
            typed = options["query"] if isinstance(options, dict) else options
            return f" {' '.join(_words(typed))} " in f" {' '.join(_words(document.get(field, '')))} "
        case "match_all":
            return True
        case "exists":
            return body["field"] in document
        case "dis_max":
            return any(_matches(document, child) for child in body["queries"])
        case "constant_score" | "function_score":
            inner = body.get("filter") or body.get("query")
            return not inner or _matches(document, inner)
        case "bool":
            required = _listed(body.get("must", [])) + _listed(body.get("filter", []))
            held = sum(_matches(document, child) for child in _listed(body.get("should", [])))
            enough = held >= max(body.get("minimum_should_match", 0), not required)
            return enough and all(_matches(document, child) for child in required)
    raise NotImplementedError(kind)


class MemoryIndex:
    """Like `live.Index`, where every field is text under the standard analyzer, and every hit scores 1."""

    name = "memory"

    def __init__(self, documents):
        documents = [{"title": d, "id": d} if isinstance(d, str) else dict(d) for d in documents]
        self._documents = {d.pop("id", str(number)): d for number, d in enumerate(documents)}
        self.client, self.indices = self, SimpleNamespace(get=self._mapping, analyze=self._analyze)

    def scores(self, query):
        return {key: 1.0 for key, document in self._documents.items() if _matches(document, query)}

    def search(self, body, **_):
        if "aggs" in body:
            filters = body["aggs"]["counts"]["filters"]["filters"]
            buckets = [{"doc_count": len(self.scores(query))} for query in filters]
            return _WHOLE | {"aggregations": {"counts": {"buckets": buckets}}}
        hits = [
            {
                "_score": 1.0,
                "_id": key,
                "sort": [place],
                "fields": {name: [self._documents[key].get(name)] for name in body.get("fields", ())},
            }
            for place, key in enumerate(self.scores(body["query"]), 1)
        ]
        page = hits[body.get("search_after", [0])[0] :][: body["size"]]
        return _WHOLE | {"hits": {"hits": page, "total": {"value": len(hits)}}}

    def msearch(self, body, **_):
        return {"responses": [self.search(one) for one in body[1::2]]}

    def _mapping(self, **_):
        fields = {name: {"type": "text"} for document in self._documents.values() for name in document}
        return {self.name: {"settings": {"index": {}}, "mappings": {"properties": fields}}}

    def _analyze(self, body, **_):
        found = enumerate(re.finditer(r"\w+", body["text"]))
        return {
            "tokens": [{"start_offset": w.start(), "end_offset": w.end(), "position": n} for n, w in found]
        }


class Awaited:
    """A client made asynchronous. Each call first waits for `delay(method)` seconds."""

    def __init__(self, client, delay):
        self._client, self._delay = client, delay

    def __getattr__(self, name):
        attribute = getattr(self._client, name)
        if name == "indices":
            return Awaited(attribute, self._delay)

        async def call(**arguments):
            await asyncio.sleep(self._delay(name))
            return attribute(**arguments)

        return call
