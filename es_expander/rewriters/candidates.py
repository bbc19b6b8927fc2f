"""Finds the terms that may be added for a search text, with one request for counts at most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..backend.index_words import IndexWords
from ..backend.lookups import Lookups
from ..backend.sample_store import Source
from ..backend.steps import Steps
from ..backend.word_sample import WordSample, words_of
from ..ranking.slots import probe_options
from ..synonyms.repair import Option, Repair, Repairer
from ..synonyms.sense_check import SURE_SCORE, SenseCheck
from ..synonyms.spellings import size, typed_words
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS, SAME_WORD_SCORE, Concept, Synonym, Thesaurus
from .query import Candidate, SearchText, TypedQuery

# Not tuned.
_MAX_CANDIDATES = 100  # of a query, which also bounds what is asked of the index
_MAX_FUZZY_SEARCHES = 3
_LIKELY_REPAIRS = 3  # whose synonyms are counted before one is chosen
_CONTEXT_WORDS = 8  # on each side


@dataclass(frozen=True)
class CandidateFinder:
    """Repairs the typed words, looks up their synonyms, and checks the sense of each."""

    thesaurus: Thesaurus
    repairer: Repairer | None
    senses: SenseCheck
    lookups: Lookups | None

    def find(self, query: TypedQuery) -> Steps[TypedQuery]:
        """The query with each text's `candidates`, `corrected` and `words`."""
        texts = []
        for text in query.texts:
            if self.lookups:
                texts.append((yield from self._in_index(query, text, self.lookups)))
            else:
                repairs = self.repairer.without_index(text.clause.text) if self.repairer else []
                found = self._candidates(text.clause.text, repairs, None)
                texts.append(text._replace(candidates=[*text.candidates, *found]))
        kept = self._with_one_owner(query, [text.candidates for text in texts])
        return query._replace(
            texts=[text._replace(candidates=own) for text, own in zip(texts, kept, strict=True)]
        )

    def _in_index(self, query: TypedQuery, text: SearchText, lookups: Lookups) -> Steps[SearchText]:
        typed, schema, options = text.clause.text, query.schema, probe_options(text.clause)
        source = Source(tuple(text.fields), tuple(schema.holders_of(text.fields)), text.clause.nested_path)
        words = IndexWords((yield from lookups.samples.sample(source)), source, schema, options)
        key = typed, options, words.sample.serial
        if (known := lookups.recall(key)) is None:
            repairs = yield from self._repairs(text, words, lookups)
            known = [words.counted, repairs, *self._candidates(typed, repairs, words)]
            lookups.keep(key, known)
        words.counted, repairs, found = dict(known[0]), known[1], known[2:]
        if (shown := (yield from self._visible(query, text, repairs, lookups))) != repairs:
            found = self._candidates(typed, shown, words)
        return text._replace(candidates=[*text.candidates, *found], words=words)

    def _repairs(self, text: SearchText, words: IndexWords, lookups: Lookups) -> Steps[list[Repair]]:
        """Also has the index count all that `_candidates` will need."""
        repairer, sample, typed = self.repairer, words.sample, text.clause.text
        options = repairer.options(typed, sample) if repairer else []
        unplaced = repairer.unplaced(typed, options, sample)[:_MAX_FUZZY_SEARCHES] if repairer else []
        wanted = [one.synonym.text for one in text.candidates] + [span.text for span in unplaced]
        wanted += self._in_doubt(typed, options, sample)
        yield from words.ask(lookups, list(dict.fromkeys(wanted))[:_MAX_CANDIDATES])
        if not repairer:
            return []
        options = [one for one in options if not one.needs_absence or one.span.text in words.counted]
        if unplaced := [span for span in unplaced if words.is_absent(span.text)]:
            near = yield from words.words_near(lookups, [span.text for span in unplaced])
            further = [option for span in unplaced for option in repairer.options_among(span, near)]
            words.counted |= {option.text: {"": 1} for option in further}
            options += further
        allowed = [one for one in options if self.thesaurus.may_respell(one.span.text, one.text)]
        return repairer.choose(typed, allowed, words)

    def _in_doubt(self, typed: str, options: Sequence[Option], sample: WordSample) -> Iterator[str]:
        """The terms that matter and that the sample cannot speak for. The analyzer may know more than it."""
        for option in options:
            terms = [word.text for word in typed_words(option.span.text)]
            is_loose = size(option.span.text) or (option.needs_absence and " " in option.text)
            terms += [] if is_loose else [option.text]
            yield from (term for term in terms if not sample.count(term))
        meant = sorted((one.text for one in options if one.edits == 1), key=sample.count, reverse=True)
        concepts = [(concept.text, concept.synonyms) for concept in self.thesaurus.concepts(typed)]
        concepts += [(word, self.thesaurus.synonyms_of(word) or ()) for word in meant[:_LIKELY_REPAIRS]]
        for concept, synonyms in concepts:
            is_new = not sample.count(concept)
            for synonym in synonyms:
                if synonym.is_chosen:
                    yield from synonym.forms
                elif sample.count(synonym.text):
                    yield from [concept] * (is_new and synonym.relation == "synonym")
                elif not sample.is_whole and synonym.is_common and synonym.relation == "synonym":
                    is_worth_it = synonym.is_same_term or synonym.score >= SURE_SCORE or not sample.documents
                    yield from [synonym.text] * is_worth_it

    def _visible(
        self, query: TypedQuery, text: SearchText, repairs: list[Repair], lookups: Lookups
    ) -> Steps[list[Repair]]:
        """A word that only the index knows is offered only if a document that passes the filters has it."""
        shown = []
        for repair in repairs:
            if repair.is_correction and not all(map(self._is_public, repair.text.split())):
                fields = {"query": repair.text, "fields": list(text.fields), "operator": "and"}
                search = query.search_with(text, {"multi_match": fields})
                if search and not (yield from lookups.finds(search)):
                    continue
            shown.append(repair)
        return shown

    def _is_public(self, word: str) -> bool:
        return not word.isalpha() or len(word) == 1 or self.thesaurus.is_public(word)

    def _candidates(self, typed: str, repairs: Sequence[Repair], words: IndexWords | None) -> list[Candidate]:
        candidates, concepts = [], [(concept, concept.text) for concept in self.thesaurus.concepts(typed)]
        for span, term, is_correction, slop in repairs:
            if self.thesaurus.may_respell(span.text, term):
                relation, forms = (
                    "repair" if is_correction else "spelling",
                    self.thesaurus.forms_of(term, span.text),
                )
                synonym = Synonym(term, SAME_WORD_SCORE, relation, forms, slop=slop)
                concept = Concept(typed[span.start : span.end], span.start, span.end, ())
                candidates.append(Candidate(concept, synonym))
                if is_correction or span.text.replace("-", "").replace(" ", "").isalpha():
                    synonyms = self.thesaurus.synonyms_of(term) or ()
                    allowed = (one for one in synonyms if not self.thesaurus.is_barred(span.text, one.text))
                    concepts.append((concept._replace(synonyms=tuple(allowed)), term))
        for concept, meant in concepts:
            before = words_of(typed[: concept.start][-MAX_CONCEPT_CHARS:])[-_CONTEXT_WORDS:]
            after = words_of(typed[concept.end :][:MAX_CONCEPT_CHARS])[:_CONTEXT_WORDS]
            for synonym in concept.synonyms:
                if words is None or _is_in_index(synonym, words):
                    is_meant = self.senses.is_meant(
                        meant, synonym, before, after, words.sample if words else None
                    )
                    checked = synonym if is_meant else synonym._replace(relation="related")
                    candidates.append(Candidate(concept, checked, meant))
        return candidates

    def _with_one_owner(self, query: TypedQuery, found: list[Sequence[Candidate]]) -> list[list[Candidate]]:
        """One word of a document must not count for two typed ones, in the same clause or in another."""
        kept: list[list[Candidate]] = [[] for _ in found]
        if not any(found):
            return kept
        key = self.thesaurus.key
        words = [word for leaf in query.tree.leaves for word in leaf.query.text.split()]
        owners = {key(word): key(word) for word in words if len(word) <= MAX_CONCEPT_CHARS}
        seen = set()
        numbered = [(number, candidate) for number, own in enumerate(found) for candidate in own]
        numbered.sort(
            key=lambda one: (
                one[1].synonym.relation == "related",
                not one[1].synonym.is_chosen,
                -one[1].synonym.score,
            )
        )
        for number, candidate in numbered[:_MAX_CANDIDATES]:
            typed = key(candidate.concept.text)
            term = key(candidate.synonym.text)
            own = number, candidate.concept.start, term
            if f" {owners.setdefault(term, typed)} " in f" {typed} " and own not in seen:
                seen.add(own)
                kept[number].append(candidate)
        return kept


def _is_in_index(synonym: Synonym, words: IndexWords) -> bool:
    return any(map(words.count, synonym.forms)) and (synonym.is_chosen or not words.is_merged(synonym.text))
