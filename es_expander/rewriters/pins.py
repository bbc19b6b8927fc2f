"""Makes pinned terms follow a field's analyzer: its folding of accents, and its dropping of signs."""

import json
import re
from collections.abc import Iterator

from spacy_relsim.scoring.spelling import without_accents

from ..backend.lookups import Lookups
from ..backend.probes import Counts, Probe
from ..backend.steps import Steps
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS, Concept, Thesaurus
from .query import Candidate, Rewriter, SearchText, TypedQuery

_WORD = re.compile(r"[\w\u0300-\u036f]+")
_EDGE_SIGNS = re.compile(r"(?<![^\s])[.+#$%&@*]+|[+#$%&@*]+(?![^\s])")


class _AccentedCandidate(Candidate):
    """It was pinned for the same word with other accents, and so needs a field that folds them."""


class AccentedPins(Rewriter):
    """It proposes a pin for a word that was typed with other accents than the pin has."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus
        self._pins = {self._folded(typed): typed for typed in thesaurus.chosen_terms}
        self._longest = max((len(_WORD.findall(typed)) for typed in self._pins), default=0)
        self._has_accents = not all(map(str.isascii, thesaurus.chosen_terms))

    def propose(self, query: TypedQuery) -> TypedQuery:
        return query._replace(
            texts=[
                text._replace(candidates=[*found, *text.candidates])
                if (found := list(self._candidates(text.clause.text)))
                else text
                for text in query.texts
            ]
        )

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        yield from ()
        return query

    def _folded(self, text: str) -> str:
        return self._thesaurus.key(without_accents(text).lower())

    def _candidates(self, text: str) -> Iterator[Candidate]:
        key = self._thesaurus.key
        words = list(_WORD.finditer(text)) if self._has_accents or not text.isascii() else []
        for number, first in enumerate(words):
            for last in words[number : number + self._longest]:
                typed = text[first.start() : last.end()]
                pinned = len(typed) <= MAX_CONCEPT_CHARS and self._pins.get(self._folded(typed))
                if pinned and key(pinned.lower()) != key(typed.lower()):
                    synonyms = tuple(
                        one for one in self._thesaurus.synonyms_of(pinned) or () if one.is_chosen
                    )
                    concept = Concept(typed, first.start(), last.end(), synonyms)
                    for synonym in synonyms:
                        if not self._thesaurus.is_barred(typed, synonym.text):
                            yield _AccentedCandidate(concept, synonym)


def fitted_to_analyzers(query: TypedQuery, lookups: Lookups | None) -> Steps[TypedQuery]:
    """The query without the candidates that its fields would read as other terms."""
    signed = [
        (text, one.synonym.text)
        for text in query.texts
        for one in text.candidates
        if _EDGE_SIGNS.search(one.synonym.text)
    ]
    trials = {(name, term): _sign_probes(text, name, term) for text, term in signed for name in text.fields}
    altered = set()
    if lookups and trials:
        counts = yield from lookups.counts({probe for probes in trials.values() for probe in probes})
        for place, probes in trials.items():
            if counts[probes[0]] and len({counts[probe] for probe in probes}) == 1:
                altered.add(place)
    texts = []
    for text in query.texts:
        folds = any(query.schema.field(name).folds_accents for name in text.fields)
        kept = [
            one
            for one in text.candidates
            if (folds or not isinstance(one, _AccentedCandidate))
            and not (altered and any((name, one.synonym.text) in altered for name in text.fields))
        ]
        texts.append(text if len(kept) == len(text.candidates) else text._replace(candidates=kept))
    notes = [f"{term!r} was left out: {name} reads it as {_bare(term)!r}." for name, term in sorted(altered)]
    return query._replace(texts=texts).with_notes(*notes)


def _bare(term: str) -> str:
    return _EDGE_SIGNS.sub("", term).strip()


def _sign_probes(text: SearchText, field: str, term: str) -> list[Probe]:
    """If the term, its bare form and both together count the same, the field cannot tell them apart."""
    options = json.dumps({"analyzer": text.clause.analyzer} if text.clause.analyzer else {})
    forms = (term, _bare(term), f"{term} {_bare(term)}")
    return [Probe("all", field, form, text.clause.nested_path, options) for form in forms]
