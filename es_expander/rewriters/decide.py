"""Applies the team's decisions: adds its pairs, and takes out what it barred."""

from collections.abc import Iterator, Sequence

from spacy_relsim.decisions.rule import Verdict
from spacy_relsim.lang.words import lowered
from spacy_relsim.scoring.decided import ACCEPTED_SCORE

from ..backend.steps import Steps
from ..synonyms.added_as import AddedAs
from ..synonyms.thesaurus import SAME_WORD_SCORE, Concept, Synonym, phrases_in
from ..synonyms.typos import may_be_meant
from .limit import with_one_owner
from .query import MAX_CANDIDATES, Candidate, SearchText, TypedQuery
from .setup import Setup
from .suggest import for_weights, judged, offered


def decide(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    if not setup.decisions and not setup.approved_only:
        return query
    texts = []
    for text in query.texts:
        folds_accents = any(query.schema.field(name).folds_accents for name in text.fields)
        phrases = phrases_in(text.clause.text, setup.decisions.longest)
        own_pairs = [one for phrase in phrases for one in _offers(phrase, phrase.text, setup, folds_accents)]
        own_pairs = _unbarred(own_pairs, phrases, setup)
        suggested = _unbarred((yield from _with_own_corrections(text, own_pairs, setup)), phrases, setup)
        suggested = text.without_orphans(suggested)
        for one in suggested:
            if one.synonym.relation.is_spelling:
                meant = _offers(one.concept, one.synonym.text, setup, folds_accents)
                own_pairs += _unbarred(list(meant), phrases, setup)
        if setup.approved_only:
            suggested = [
                one.added_as(AddedAs.RELATED) if one.synonym.relation is AddedAs.SYNONYM else one
                for one in suggested
            ]
        if words := text.words:
            yield from words.ask(for_weights(own_pairs[: 3 * MAX_CANDIDATES], words))
            own_pairs = [
                one for one in own_pairs if any(words.count(lowered(form)) for form in one.synonym.forms)
            ]
        texts.append(text._replace(candidates=suggested + own_pairs))
    return with_one_owner(query._replace(texts=texts), setup)


def _offers(concept: Concept, meant: str, setup: Setup, folds_accents: bool) -> Iterator[Candidate]:
    for term, rule in setup.decisions.offers(meant, folds_accents=folds_accents).items():
        is_pin = rule.verdict == Verdict.PIN
        if is_pin or not setup.model.vocabulary.spells_a_stop_word(term):  # an analyzer takes "ALL" for "all"
            kind, score = (AddedAs.PINNED, SAME_WORD_SCORE) if is_pin else (AddedAs.ACCEPTED, ACCEPTED_SCORE)
            forms = tuple(dict.fromkeys([term, *setup.thesaurus.forms_of(term, meant)]))
            yield Candidate(concept, Synonym(term, score, kind, forms), meant)


def _unbarred(candidates: Sequence[Candidate], phrases: list[Concept], setup: Setup) -> list[Candidate]:
    """A blocked phrase also keeps its words from being expanded."""
    decisions = setup.decisions
    blocked = [phrase for phrase in phrases if decisions.is_blocked(phrase.text)] if candidates else []

    def is_barred(concept: Concept, synonym: Synonym, meant: str) -> bool:
        if synonym.relation.is_spelling and any(map(concept.holds, blocked)):
            return True
        if any(phrase.holds(concept) for phrase in blocked) or decisions.bars(concept.text, synonym.text):
            return True
        return meant not in ("", concept.text) and decisions.bars(meant, synonym.text)

    return [one for one in candidates if not is_barred(*one)]


def _with_own_corrections(
    text: SearchText, own_pairs: list[Candidate], setup: Setup
) -> Steps[Sequence[Candidate]]:
    """The team's near spelling of a word that the index lacks says what was meant, in place of any repair."""
    candidates, words = text.candidates, text.words
    for one in own_pairs if words and setup.repairer else ():
        concept, typed, term = one.concept, one.concept.text.lower(), one.synonym.text.lower()
        repairs = [
            own for own in candidates if own.concept == concept and own.synonym.relation is AddedAs.REPAIR
        ]
        is_chosen = any(
            own.synonym.text.lower() == other.synonym.text.lower() for own in repairs for other in own_pairs
        )
        if (
            words
            and not is_chosen
            and (repairs or not words.count_in(None, typed))
            and may_be_meant(typed, term)
        ):
            synonyms = yield from judged(
                offered(concept, term, text.clause.text, setup), text.clause.text, words, setup
            )
            others = text.without_orphans([own for own in candidates if own not in repairs])
            candidates = [*others, one.added_as(AddedAs.REPAIR), *synonyms[: setup.max_synonyms]]
    return candidates
