"""What the model and the index suggest for each text: repairs, then synonyms, then which may add hits.

None of it depends on a decision, so it is cached by the text and the query's conditions.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy_relsim.lang.words import find_words, is_letters, lowered

from ..backend.index_words import IndexWords, Terms
from ..backend.lookups import key_of
from ..backend.steps import Steps
from ..dsl.scope import Scope
from ..synonyms.added_as import AddedAs
from ..synonyms.judge import ADMITTED_FROM, JUDGED_FROM, Case
from ..synonyms.repair import MAX_REPAIRED_WORDS
from ..synonyms.thesaurus import SAME_WORD_SCORE, Concept, Synonym
from .query import MAX_CANDIDATES, Candidate, TypedQuery
from .setup import Setup


def suggest(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    texts = []
    for text in query.texts:
        typed, words, lookups, scope = text.clause.text, text.words, setup.lookups, query.scope_of(text)
        if words and lookups:
            key = typed, words.source, scope.has_conditions and key_of(scope.search_for({}))
            if (known := lookups.recall(key)) is None:
                known = (yield from _candidates(typed, words, scope, setup)), words.counted, words.hidden
                lookups.keep(key, known, len(known[0]) + len(words.counted))
            found, words.counted, words.hidden = known[0], dict(known[1]), known[2]
        else:
            found = yield from _candidates(typed, None, scope, setup)
        texts.append(text._replace(candidates=found))
    return query._replace(texts=texts)


def _candidates(typed: str, words: IndexWords | None, scope: Scope, setup: Setup) -> Steps[list[Candidate]]:
    thesaurus, repairer, spellings = setup.thesaurus, setup.repairer, []
    synonyms = [
        one for concept in thesaurus.concepts(typed) for one in offered(concept, concept.text, typed, setup)
    ]
    if words:
        own = [word.text for word in find_words(typed)[:MAX_REPAIRED_WORDS]]
        pairs = [
            " ".join(pair) for pair in pairwise(own) if setup.model.vocabulary.stop_words.isdisjoint(pair)
        ]
        yield from words.ask(
            [
                *((one,) for one in (*own, *pairs)),
                *_terms(synonyms),
                *(repairer.wanted(typed) if repairer else ()),
            ]
        )
    repairs = repairer and (
        (yield from repairer.repairs(typed, words, scope)) if words else repairer.without_index(typed)
    )
    for span, term, stands_in, slop, chance in repairs or ():
        if thesaurus.may_respell(span.text, term):
            kind, score = (
                AddedAs.REPAIR if chance else AddedAs.SPELLING,
                min(round(chance or 1, 2), SAME_WORD_SCORE),
            )
            concept, forms = (
                Concept(typed[span.start : span.end], span.start, span.end),
                thesaurus.forms_of(term, span.text),
            )
            spellings.append(
                Candidate(concept, Synonym(term, score, kind, forms, slop=slop, stands_in=stands_in))
            )
            if stands_in or is_letters(span.text.replace("-", "").replace(" ", "")):
                synonyms += offered(concept, term, typed, setup)
    return (yield from judged(spellings + synonyms, typed, words, setup))


def offered(concept: Concept, meant: str, typed: str, setup: Setup) -> list[Candidate]:
    """The model's synonyms of what the concept means."""
    return [
        Candidate(concept, synonym, meant)
        for synonym in setup.thesaurus.synonyms_of(setup.thesaurus.as_read(meant, typed)) or ()
        if meant == concept.text or not setup.model.is_offensive(synonym.text, concept.text)
    ]


def judged(
    candidates: Sequence[Candidate], typed: str, words: IndexWords | None, setup: Setup
) -> Steps[list[Candidate]]:
    """Those that the index has. A synonym that may not add hits becomes a related term."""
    if words:
        yield from words.ask(_terms(candidates))
        candidates = [
            one
            for one in candidates
            if one.synonym.relation.is_spelling
            or any(words.count(lowered(form)) for form in one.synonym.forms)
        ]
    own = find_words(typed)
    cases = {
        one: Case(own, one.concept, one.meant, one.synonym)
        for one in candidates
        if one.meant and one.synonym.score >= JUDGED_FROM and not one.synonym.is_same_term
    }
    if words:
        asked = [terms for case in cases.values() for terms in setup.judge.wanted(case, words)]
        yield from words.ask([*asked, *for_weights(candidates, words)])
    chances = dict(zip(cases, setup.judge.chances(list(cases.values()), words), strict=True))
    return [_with_verdict(one, chances[one]) if one in chances else one for one in candidates]


def _with_verdict(candidate: Candidate, chance: float) -> Candidate:
    kind = AddedAs.SYNONYM if chance >= ADMITTED_FROM else AddedAs.RELATED
    return candidate._replace(synonym=candidate.synonym._replace(relation=kind, chance=chance))


def for_weights(candidates: Iterable[Candidate], words: IndexWords) -> list[Terms]:
    return words.for_weights(
        text
        for concept, synonym, meant in candidates
        for text in (concept.text, meant, *synonym.forms)
        if text
    )


def _terms(candidates: Sequence[Candidate]) -> Iterator[Terms]:
    best = sorted(candidates, key=lambda one: -one.synonym.score)[:MAX_CANDIDATES]
    return ((lowered(form),) for one in best for form in one.synonym.forms)
