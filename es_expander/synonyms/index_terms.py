"""What an index makes of the terms of synonym rules: which it holds, how often, and which it breaks."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise

from spacy_relsim.lang.normalise import split_words
from spacy_relsim.lang.words import words_of

from ..backend.lookups import Token, read_tokens
from ..backend.probes import Probe
from ..backend.scroll import pages
from ..backend.server import Server, batches
from ..backend.transport import NOT_OFFERED, RequestError
from ..dsl.hits import hit_texts
from ..dsl.schema import Field

_BATCH = 500
_READ_DOCUMENTS = 200_000
_INNER_MARK = re.compile(r"[\s\-/'.&]")


@dataclass(frozen=True)
class IndexTerms:
    """The text fields of one index. `on_progress` is told a stage, its work done and its total."""

    server: Server
    index: str
    fields: Mapping[str, Field]
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None

    def written_words(self) -> set[str] | None:
        """The words of its first documents, unstemmed. None if the index keeps no text."""
        holders = self.server.schema(self.index).holders_of(name.split("^")[0] for name in self.fields)
        with closing(pages(self.server, self.index, {"match_all": {}}, holders)) as read:
            hits = islice((hit for page in read for hit in page["hits"]), _READ_DOCUMENTS)
            try:
                return {word for hit in hits for text in hit_texts(hit) for word in words_of(text)} or None
            except RequestError as error:
                if error.status != 400:  # as without `_source`
                    raise
                return None

    def counts(self, terms: Collection[str]) -> dict[str, int]:
        """For each term, the documents that hold it in the field where it is commonest."""
        counts = dict.fromkeys(terms, 0)
        paths = {name.split("^")[0]: field.nested_path for name, field in self.fields.items()}
        probes = [Probe("all", name, term, paths[name]) for name in paths for term in counts]
        for number, batch in enumerate(batches(probes, _BATCH)):
            found = self.server.counts(self.index, map(Probe.query, batch))
            for probe, count in zip(batch, found, strict=True):
                counts[probe.text] = max(counts[probe.text], count)
            self.on_progress("Counting terms", number * _BATCH + len(batch), len(probes))
        return counts

    def broken(self, terms: Collection[str]) -> set[str] | None:
        """The terms that an analyzer drops or alters. None if the server may not say."""
        broken = set()
        for field in {field.analyzer: field for field in self.fields.values()}.values():
            if field.analyzer is None:
                return None
            for batch in batches(sorted(terms), _BATCH):
                try:
                    body = {"analyzer": field.analyzer, "text": batch}
                    reply = self.server.ask("indices.analyze", index=field.index, body=body)
                except RequestError as error:
                    if error.status in NOT_OFFERED:
                        return None
                    raise
                text = " ".join(batch)  # the server counts one character between two texts too
                broken |= _broken(batch, text, read_tokens(text, reply["tokens"]))
        return broken


def likely_broken(terms: Collection[str], stop_words: Collection[str]) -> set[str]:
    """The terms that a usual analyzer drops or alters: those with a sign or a stop word."""
    return {
        term
        for term in terms
        if not all(is_word(word) and word not in stop_words for word in _INNER_MARK.split(term))
    }


def is_word(text: str) -> bool:
    """Whether the text has only letters, their marks and digits."""
    return bool(text) and all(unicodedata.category(character)[0] in "LMN" for character in text)


def _broken(terms: Sequence[str], text: str, tokens: list[Token]) -> set[str]:
    broken, start = set(), 0
    for term in terms:
        own = sorted({token for token in tokens if start <= token.start < start + len(term)})
        is_whole = [text[token.start : token.end] for token in own] == split_words(term)
        if not own or not is_whole or any(b.position != a.position + 1 for a, b in pairwise(own)):
            broken.add(term)
        start += len(term) + 1
    return broken
