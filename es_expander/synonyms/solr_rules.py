"""Synonym rules in Solr's format. A rule has no weight, so only the safest synonyms become one."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from spacy_relsim import Model
from spacy_relsim.model.normalise import split_words

from ..backend.lookups import Token, read_tokens
from ..backend.probes import Probe
from ..backend.server import Server, batches
from ..backend.transport import RequestError
from ..dsl.schema import Field
from .thesaurus import Synonym, Terms, Thesaurus

# Tuned on the development queries that docs/benchmarks.md names.
DEFAULT_THRESHOLD = 0.94
DEFAULT_MAX_SYNONYMS = 2
_LENIENCE = 0.06  # of the threshold, where a wrong sense is unlikely or has few good hits to push aside
_FEW_DOCUMENTS = 10
_PLENTY_OF_DOCUMENTS = 50  # such a word fills the first pages itself, and a synonym could only displace it
_SPELLED_ALIKE = 0.8
_MAX_COMMONNESS = 2  # a rule gives all its words the IDF of the commonest, which would bury a rare one
_BEST_MARGIN = 0.02  # by which a term's own best synonym may beat the typed word

_BATCH = 500
_SYNTAX = re.compile(r"[\\,=#]")


class Rule(NamedTuple):
    """A word and the terms to search for beside it. `str` gives its line."""

    typed: str
    synonyms: tuple[str, ...]

    def __str__(self) -> str:
        """The typed word is on the right too, or the rule would replace it."""
        return f"{_escaped(self.typed)} => {', '.join(map(_escaped, (self.typed, *self.synonyms)))}"


def _escaped(term: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", " ".join(term.split()))


def safe_rules(
    model: Model,
    count_documents: Callable[[list[str]], dict[str, int]] | None = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    max_synonyms: int = DEFAULT_MAX_SYNONYMS,
    pin: Terms | None = None,
    block: Terms | Iterable[str] = (),
) -> list[Rule]:
    """The rules, commonest word first. With `count_documents`, only synonyms that the index has.

    A pin or an accepted pair may put a phrase on the left. Export only those that pass `keeps_hits`.
    """
    thesaurus = Thesaurus(
        model, threshold - _LENIENCE if _LENIENCE < threshold <= 1 else threshold, pin, block
    )
    vocabulary = model.vocabulary
    words = _plain_words(model)
    offers = [
        (typed.lower(), synonym.text.lower(), synonym)
        for typed in {word.lower(): word for word in (*thesaurus.chosen_terms, *words)}.values()
        if typed.casefold() not in vocabulary.stop_words
        for synonym in thesaurus.synonyms_of(typed) or ()
        if synonym.is_chosen or (_is_interchangeable(model, typed, synonym) and not model.is_offensive(typed))
    ]
    counts = (
        count_documents(sorted({term for offer in offers for term in offer[:2]})) if count_documents else None
    )
    rules: dict[str, list[str]] = {}
    for typed, term, synonym in offers:
        is_variant = SequenceMatcher(None, typed, term).ratio() >= _SPELLED_ALIKE
        is_safe = is_variant or synonym.score >= threshold
        if counts is not None:
            is_safe |= counts[typed] <= _FEW_DOCUMENTS
            is_safe &= is_variant or not counts[typed] or counts[term] <= _MAX_COMMONNESS * counts[typed]
            is_safe &= counts[term] > 0 and (is_variant or counts[typed] <= _PLENTY_OF_DOCUMENTS)
        if synonym.is_chosen or (is_safe and len(rules.get(typed, ())) < max_synonyms):
            rules.setdefault(typed, []).append(term)
    return [Rule(typed, tuple(terms)) for typed, terms in rules.items()]


def _plain_words(model: Model) -> list[str]:
    """A phrase on the left would stop matching as its words, "US" would fire on "us", and "C++" on "c"."""
    return [
        name
        for name, key in zip(model.vocabulary.names, model.vocabulary.keys, strict=True)
        if name.isalpha() and key == key.casefold() and len(name) > 2
    ]


def keeps_hits(rule: Rule) -> bool:
    """Whether its left side is one word. The server would search for several only as a phrase."""
    is_ideographs = len(rule.typed) > 1 and max(rule.typed) >= "\u2e80"
    return not is_ideographs and all(unicodedata.category(character)[0] in "LMN" for character in rule.typed)


def _is_interchangeable(model: Model, typed: str, synonym: Synonym) -> bool:
    """A term whose own best synonym is another has another main sense, and would bring that in."""
    term, words = synonym.text, split_words(synonym.text.lower())
    if not all(map(str.isalnum, words)) or not model.vocabulary.stop_words.isdisjoint(words):
        return False
    if synonym.relation != "synonym" or len(term) < 3 or (len(words) > 1 and not typed.isupper()):
        return False
    return synonym.score >= max((score for _, score in model.similar(term, 1)), default=0) - _BEST_MARGIN


def document_counts(
    server: Server, index: str, fields: Mapping[str, Field], terms: list[str]
) -> dict[str, int]:
    """For each term, the documents that hold it in the field where it is commonest."""
    counts = dict.fromkeys(terms, 0)
    paths = {name.split("^")[0]: field.nested_path for name, field in fields.items()}
    for batch in batches((Probe("all", name, term, paths[name]) for name in paths for term in terms), _BATCH):
        for probe, count in zip(batch, server.counts(index, map(Probe.query, batch)), strict=True):
            counts[probe.text] = max(counts[probe.text], count)
    return counts


def unusable_terms(rules: Sequence[Rule], server: Server, fields: Mapping[str, Field]) -> set[str] | None:
    """The terms that an analyzer breaks, of which one can block an index. None if the server may not say."""
    terms = sorted({term for rule in rules for term in (rule.typed, *rule.synonyms)})
    unusable = set()
    for field in {field.analyzer: field for field in fields.values()}.values():
        if field.analyzer is None:
            return None
        for batch in batches(terms, _BATCH):
            try:
                body = {"analyzer": field.analyzer, "text": batch}
                reply = server.ask("indices.analyze", index=field.index, body=body)
            except RequestError as error:
                if error.status == 403:
                    return None
                raise
            text = " ".join(batch)  # the server counts one character between two texts too
            unusable |= _broken(batch, text, read_tokens(text, reply["tokens"]))
    return unusable


def _broken(terms: Sequence[str], text: str, tokens: list[Token]) -> set[str]:
    broken, start = set(), 0
    for term in terms:
        own = sorted({token for token in tokens if start <= token.start < start + len(term)})
        is_whole = [text[token.start : token.end] for token in own] == split_words(term)
        if not is_whole or any(right.position != left.position + 1 for left, right in pairwise(own)):
            broken.add(term)
        start += len(term) + 1
    return broken


def without(rules: Sequence[Rule], terms: set[str]) -> list[Rule]:
    """The rules with these terms taken out, on either side."""
    kept = (Rule(typed, tuple(term for term in own if term not in terms)) for typed, own in rules)
    return [rule for rule in kept if rule.synonyms and rule.typed not in terms]
