"""Indices on the servers that RELSIM_TEST_URLS names, and a client that counts or spoils requests."""

import os
import uuid
from pathlib import Path

URLS = os.environ.get("RELSIM_TEST_URLS", "").split()
STOP_WORDS = ["the", "of", "a", "with"]
# Only what every server has, the minimal Elasticsearch too.
ANALYSIS = {"analyzer": {"stopping": {"type": "standard", "stopwords": STOP_WORDS}}}
FIELDS = {
    "title": {"type": "text", "analyzer": "stopping"},
    "summary": {"type": "text", "analyzer": "stopping"},
    "body": {"type": "text"},
    "tags": {"type": "text", "index_options": "docs"},
    "whole": {"type": "text", "analyzer": "keyword"},
    "sku": {"type": "keyword"},
    "price": {"type": "integer"},
    "reviews": {"type": "nested", "properties": {"text": {"type": "text"}}},
}
# These need the analysis module, which the minimal Elasticsearch lacks.
RICH_ANALYSIS = {
    "tokenizer": {"grams": {"type": "ngram", "min_gram": 2, "max_gram": 3, "token_chars": ["letter"]}},
    "filter": {"start": {"type": "edge_ngram", "min_gram": 2, "max_gram": 10}},
    "analyzer": {
        **ANALYSIS["analyzer"],
        "grams": {"tokenizer": "grams", "filter": ["lowercase"]},
        "start": {"tokenizer": "standard", "filter": ["lowercase", "start"]},
        "parts": {"tokenizer": "whitespace", "filter": ["word_delimiter_graph", "lowercase"]},
        "pairs": {"tokenizer": "standard", "filter": ["lowercase", "shingle"]},
    },
}
RICH_FIELDS = {
    **{name: {"type": "text", "analyzer": name} for name in ("grams", "parts", "pairs", "english")},
    "start": {"type": "text", "analyzer": "start", "search_analyzer": "standard"},
}


def ca_file(url):
    path = os.environ.get("RELSIM_TEST_CA_FILE")
    return Path(path) if path and url.startswith("https") else None


def unique_name():
    return f"relsim-test-{uuid.uuid4().hex[:12]}"


class Index:
    """Documents are dicts or titles, and a title is its own id."""

    def __init__(self, server, documents, fields=FIELDS, analysis=ANALYSIS, shards=1):
        self.server, self.client, self.name = server, server.client, unique_name()
        settings = {"number_of_shards": shards, "number_of_replicas": 0, "analysis": analysis}
        server.ask(
            "indices.create", index=self.name, body={"settings": settings, "mappings": {"properties": fields}}
        )
        lines = []
        for number, document in enumerate(documents):
            document = {"title": document, "id": document} if isinstance(document, str) else dict(document)
            lines += [{"index": {"_id": document.pop("id", str(number))}}, document]
        assert not server.ask("bulk", index=self.name, body=lines, refresh=True)["errors"]

    def hits(self, query, **body):
        reply = self.server.ask("search", index=self.name, body={"query": query, "size": 2000, **body})
        assert not reply["_shards"]["failed"]
        return reply["hits"]["hits"]

    def scores(self, query, **body):
        """By id, best first."""
        return {hit["_id"]: hit["_score"] for hit in self.hits(query, _source=False, **body)}


class Spy:
    """Stands for a client. `before` is told each method that is called, and may sleep or raise."""

    def __init__(self, target, before=lambda method: None, calls=None):
        self._target, self.before, self.calls = target, before, [] if calls is None else calls

    def __getattr__(self, name):
        attribute = getattr(self._target, name)
        if name == "options":
            return lambda **options: Spy(attribute(**options), self.before, self.calls)
        if name == "indices":
            return Spy(attribute, self.before, self.calls)

        def call(**arguments):
            self.calls.append(name)
            self.before(name)
            return attribute(**arguments)

        return call


class HttpError(Exception):
    def __init__(self, status_code, info=None):
        self.status_code, self.info = status_code, info


def as_reader(client):
    """Refuses what the read privilege does not cover, for a server that has no security."""

    def refuse(method):
        if method in ("get", "analyze"):
            raise HttpError(403)

    return Spy(client, refuse)
