"""What the model and the index suggest for each text: repairs, then synonyms, then a check of their sense.

None of it depends on a decision, so it is cached by the text and the query's conditions.
"""

from collections.abc import Iterator, Sequence

from spacy_relsim.lang.words import find_words, is_letters, words_of

from ..backend.index_words import IndexWords
from ..backend.lookups import Lookups, key_of
from ..backend.steps import Steps
from ..backend.word_sample import WordSample
from ..dsl.scope import Scope
from ..synonyms.added_as import AddedAs
from ..synonyms.repair import Option, Repair
from ..synonyms.sense_check import SURE_SCORE
from ..synonyms.spellings import size
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS, SAME_WORD_SCORE, Concept, Synonym, Thesaurus
from .query import MAX_CANDIDATES, Candidate, TypedQuery
from .setup import Setup

# Not tuned.
_MAX_FUZZY_SEARCHES = 3
_LIKELY_REPAIRS = 3  # whose synonyms are counted before one is chosen
_CONTEXT_WORDS = 8  # on each side


def suggest(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    texts = []
    for text in query.texts:
        typed, words, lookups = text.clause.text, text.words, setup.lookups
        if words and lookups:
            scope = query.scope_of(text)
            key = (
                typed,
                words.options,
                words.sample.serial,
                scope.has_conditions and key_of(scope.search_for({})),
            )
            if (known := lookups.recall(key)) is None:
                found = _candidates(
                    typed, (yield from _repairs(typed, words, scope, setup, lookups)), words, setup
                )
                lookups.keep(
                    key, known := (found, words.counted, words.hidden), len(found) + len(words.counted)
                )
            found, words.counted, words.hidden = known[0], dict(known[1]), known[2]
        else:
            found = _candidates(
                typed, setup.repairer.without_index(typed) if setup.repairer else [], None, setup
            )
        texts.append(text._replace(candidates=found))
    return query._replace(texts=texts)


def _candidates(typed: str, repairs: list[Repair], words: IndexWords | None, setup: Setup) -> list[Candidate]:
    thesaurus, spellings = setup.thesaurus, []
    concepts = [(concept, concept.text) for concept in thesaurus.concepts(typed)]
    for span, term, is_correction, slop in repairs:
        if thesaurus.may_respell(span.text, term):
            kind, forms = (
                AddedAs.REPAIR if is_correction else AddedAs.SPELLING,
                thesaurus.forms_of(term, span.text),
            )
            concept = Concept(typed[span.start : span.end], span.start, span.end)
            spellings.append(Candidate(concept, Synonym(term, SAME_WORD_SCORE, kind, forms, slop=slop)))
            if is_correction or is_letters(span.text.replace("-", "").replace(" ", "")):
                concepts.append((concept, term))
    return spellings + [one for concept in concepts for one in synonyms_for(*concept, typed, words, setup)]


def synonyms_for(
    concept: Concept, meant: str, typed: str, words: IndexWords | None, setup: Setup
) -> list[Candidate]:
    """The model's synonyms of what the concept means, as far as the index has them."""
    return [
        _sense_checked(Candidate(concept, synonym, meant), typed, words, setup)
        for synonym in setup.thesaurus.synonyms_of(setup.thesaurus.as_read(meant, typed)) or ()
        if meant == concept.text or not setup.model.is_offensive(synonym.text, concept.text)
        if words is None or (any(map(words.count, synonym.forms)) and not words.is_merged(synonym.text))
    ]


def _sense_checked(candidate: Candidate, typed: str, words: IndexWords | None, setup: Setup) -> Candidate:
    concept, synonym, meant = candidate
    before = words_of(typed[: concept.start][-MAX_CONCEPT_CHARS:])[-_CONTEXT_WORDS:]
    after = words_of(typed[concept.end :][:MAX_CONCEPT_CHARS])[:_CONTEXT_WORDS]
    is_meant = setup.senses.is_meant(meant, synonym, before, after, words.sample if words else None)
    return candidate if is_meant else candidate.added_as(AddedAs.RELATED)


def _repairs(
    typed: str, words: IndexWords, scope: Scope, setup: Setup, lookups: Lookups
) -> Steps[list[Repair]]:
    """Its one request for counts also has all that the synonyms need."""
    repairer, sample = setup.repairer, words.sample
    # What a hidden document holds must neither stop a repair nor be one.
    yield from words.hide(lookups, repairer.odd_words(typed) if repairer else [], scope)
    options = repairer.options(typed, words) if repairer else []
    unplaced = repairer.unplaced(typed, options, words)[:_MAX_FUZZY_SEARCHES] if repairer else []
    wanted = [*(span.text for span in unplaced), *_in_doubt(typed, options, sample, setup.thesaurus)]
    yield from words.ask(lookups, list(dict.fromkeys(wanted))[:MAX_CANDIDATES])
    if not repairer:
        return []
    options = [one for one in options if not one.needs_absence or words.was_asked(one.span.text)]
    if unplaced := [span for span in unplaced if words.is_absent(span.text)]:
        near = yield from words.words_near(lookups, [span.text for span in unplaced], scope)
        further = [option for span in unplaced for option in repairer.options_among(span, near)]
        words.counted |= {option.text: {"": 1} for option in further}
        options += further
    allowed = [one for one in options if setup.thesaurus.may_respell(one.span.text, one.text)]
    yield from words.hide(lookups, [one.text for one in allowed if one.edits][:MAX_CANDIDATES], scope)
    return repairer.choose(typed, allowed, words)


def _in_doubt(
    typed: str, options: Sequence[Option], sample: WordSample, thesaurus: Thesaurus
) -> Iterator[str]:
    """The terms that matter and that the sample cannot speak for. The analyzer may know more than it."""
    for option in options:
        terms = [word.text for word in find_words(option.span.text)]
        is_loose = size(option.span.text) or (option.needs_absence and " " in option.text)
        terms += [] if is_loose else [option.text]
        yield from (term for term in terms if not sample.count(term))
    meant = sorted((one.text for one in options if one.edits == 1), key=sample.count, reverse=True)
    for text in [*(concept.text for concept in thesaurus.concepts(typed)), *meant[:_LIKELY_REPAIRS]]:
        for synonym in thesaurus.synonyms_of(thesaurus.as_read(text, typed)) or ():
            if synonym.relation is not AddedAs.SYNONYM:
                continue
            if sample.count(synonym.text):
                yield from [] if sample.count(text) else [text]
            elif not sample.is_whole and synonym.is_common:
                is_worth_it = synonym.is_same_term or synonym.score >= SURE_SCORE or not sample.documents
                yield from [synonym.text] if is_worth_it else []
