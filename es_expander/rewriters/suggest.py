"""What the model and the index suggest for each text: repairs, then synonyms, then which may add hits.

None of it depends on a decision, so it is cached by the text and the query's conditions.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy_relsim.lang.words import find_words, is_letters, lowered, words_of

from ..backend.index_words import IndexWords, Terms
from ..backend.steps import Steps
from ..dsl.scope import Scope
from ..synonyms.added_as import AddedAs
from ..synonyms.judge import ADMITTED_FROM, JUDGED_FROM, Case
from ..synonyms.repair import MAX_REPAIRED_WORDS, Repair
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS, SAME_WORD_SCORE, Concept, Synonym
from .query import MAX_CANDIDATES, Candidate, TypedQuery
from .setup import Setup

_KEPT_FROM = 0.1  # the chance under which a synonym does not even order the hits


def suggest(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    texts = []
    for text in query.texts:
        typed, words, lookups, scope = text.clause.text, text.words, setup.lookups, query.scope_of(text)
        if words and lookups:
            is_strict = bool(setup.compounds) and (text.clause.needs_all or text.clause.counts_tokens)
            key = typed, is_strict, words.key_in(scope)
            if (known := lookups.recall(key)) is None:
                known = (
                    (yield from _candidates(typed, words, scope, setup, is_strict)),
                    words.counted,
                    words.hidden,
                )
                lookups.keep(key, known, len(known[0]) + len(words.counted) // 2)
            found, words.counted, words.hidden = known[0], dict(known[1]), known[2]
        else:
            found = yield from _candidates(typed, None, scope, setup)
        texts.append(text._replace(candidates=found))
    return query._replace(texts=texts)


def _candidates(
    typed: str, words: IndexWords | None, scope: Scope, setup: Setup, is_strict: bool = True
) -> Steps[list[Candidate]]:
    thesaurus, repairer, spellings = setup.thesaurus, setup.repairer, []
    synonyms = [
        one for concept in thesaurus.concepts(typed) for one in offered(concept, concept.text, typed, setup)
    ]
    if words:
        own, stop_words = words_of(typed)[:MAX_REPAIRED_WORDS], setup.model.vocabulary.stop_words
        pairs = [" ".join(pair) for pair in pairwise(own) if stop_words.isdisjoint(pair)]
        for_repair = repairer.wanted(typed) if repairer else ()
        yield from words.ask([*zip(own + pairs), *_terms(synonyms), *for_repair])
    repairs = repairer and (
        (yield from repairer.repairs(typed, words, scope)) if words else repairer.without_index(typed)
    )
    if words and setup.compounds:
        repairs, found = yield from setup.compounds.with_repairs(
            typed, repairs or [], is_strict, words, scope
        )
        spellings += [Candidate(*one) for one in found if thesaurus.may_respell(one[0].text, one[1].text)]
    for repair in repairs or ():
        if thesaurus.may_respell(repair.span.text, repair.text):
            spellings.append(candidate := _as_candidate(repair, typed, setup))
            if repair.stands_in or is_letters(repair.span.text.replace("-", "").replace(" ", "")):
                synonyms += offered(candidate.concept, repair.text, typed, setup)
    return (yield from judged(spellings + synonyms, typed, words, setup))


def _as_candidate(repair: Repair, typed: str, setup: Setup) -> Candidate:
    span, term, stands_in, slop, chance = repair
    kind, forms = AddedAs.REPAIR if chance else AddedAs.SPELLING, setup.thesaurus.forms_of(term, span.text)
    score = min(round(chance or 1, 2), SAME_WORD_SCORE)
    synonym = Synonym(term, score, kind, forms, slop=slop, stands_in=stands_in)
    return Candidate(Concept(typed[span.start : span.end], span.start, span.end), synonym)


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
    own = [word for word in find_words(typed) if len(word.text) < MAX_CONCEPT_CHARS // 4]
    cases = {
        one: Case(own, one.concept, one.meant, one.synonym)
        for one in candidates
        if one.meant and one.synonym.score >= JUDGED_FROM and not one.synonym.is_same_term
    }
    weights = for_weights(candidates, words) if words else []
    chances = dict(
        zip(cases, (yield from setup.judge.chances(list(cases.values()), words, weights)), strict=True)
    )
    return [
        _with_verdict(one, chances[one]) if one in chances else one
        for one in candidates
        if chances.get(one, 1) >= _KEPT_FROM
    ]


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
    return ((lowered(form),) for one in best for form in (*one.synonym.forms, *one.synonym.text.split()))
