"""Synonym rules in Solr's format. A rule has no weight, so only the safest synonyms become one."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from spacy_relsim import Model
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.decisions.rule import Verdict, escaped

from .index_terms import IndexTerms, is_word
from .pins import Terms, pin_rules
from .thesaurus import check_threshold

DEFAULT_THRESHOLD = 0.96  # set by reading the rules for the commonest words
# Tuned on the development queries that docs/benchmarks.md names.
DEFAULT_MAX_SYNONYMS = 2
_LENIENCE = 0.06  # of the threshold, where a wrong sense is unlikely or has few good hits to push aside
_FEW_DOCUMENTS = 10
_PLENTY_OF_DOCUMENTS = 50  # such a word fills the first pages itself, and a synonym could only displace it
_SPELLED_ALIKE = 0.8
_MAX_COMMONNESS = 2  # a rule gives all its words the IDF of the commonest, which would bury a rare one
_BEST_MARGIN = 0.02  # within which a synonym counts as a word's best
_RESCUE_LENIENCE = 0.24  # of the threshold, for a word that finds next to nothing without a rule
_RARE_USES = 100  # added to a term's uses in the model's corpus, so that no chance ratio leads
_RESCUE_RATIO = 5  # how many times commoner in the index the synonym of such a word is


class Rule(NamedTuple):
    """A word and the terms to search for beside it. `str` gives its line."""

    typed: str
    synonyms: tuple[str, ...]

    def __str__(self) -> str:
        """The typed word is on the right too, or the rule would replace it."""
        return f"{escaped(self.typed)} => {', '.join(map(escaped, (self.typed, *self.synonyms)))}"


class _Offer(NamedTuple):
    typed: str
    term: str
    score: float
    is_main_sense: bool  # else the term's own best synonym is not the typed word's, and would come in too
    is_first_choice: bool  # among the typed word's synonyms
    term_uses: int  # in the model's corpus


def safe_rules(
    model: Model,
    index: IndexTerms | None = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    max_synonyms: int = DEFAULT_MAX_SYNONYMS,
    pin: Terms | None = None,
    block: Terms | Iterable[str] = (),
) -> Iterator[Rule]:
    """The rules, made as they are asked for: the user's own, and then the commonest words'.

    With an `index` they hold only synonyms that it has, and those that rescue a word come first.
    A pin or an accepted pair may put a phrase on the left. Export only those that pass `keeps_hits`.
    """
    check_threshold(threshold)
    decisions = model.overlay.changed(pin_rules(pin, block))
    chosen = _chosen(decisions, model)
    if index is None:
        offers: Iterable[_Offer] = (
            offer for offer in _offers(model, threshold - _LENIENCE) if _is_safe(offer, threshold)
        )
    else:
        offers = _offers_for(index, model, threshold)
    by_typed: dict[str, list[str]] = {typed: [] for typed in chosen}
    for offer in offers:
        by_typed.setdefault(offer.typed, []).append(offer.term)
    for typed, terms in by_typed.items():
        own = chosen.get(typed, [])
        allowed = (term for term in terms if term not in own and not decisions.bars(typed, term))
        allowed = (term for term in allowed if not model.is_offensive(term, typed))
        if not model.is_offensive(typed):
            own = [*own, *islice(allowed, max(0, max_synonyms - len(own)))]
        if own:
            yield Rule(typed, tuple(own))


def _chosen(decisions: Decisions, model: Model) -> dict[str, list[str]]:
    """The team's own terms for each typed one. A rule cannot tell "IT" from "it"."""
    is_misread = model.vocabulary.spells_a_stop_word
    sources = dict.fromkeys(typed for rule in decisions if rule.is_accepted for typed in rule.left)
    return {
        typed.lower(): [
            term.lower()
            for term, rule in decisions.offers(typed).items()
            if (rule.verdict == Verdict.PIN or not is_misread(term)) and not decisions.bars(typed, term)
        ]
        for typed in sources
        if not is_misread(typed)
    }


def _offers(model: Model, least_score: float) -> Iterator[_Offer]:
    """The model's stored synonyms of plain words: commonest word first, and then best first."""
    vocabulary, (rarer, commoner) = model.vocabulary, model.synonym_pairs()
    scores = np.tile(model.pair_scorer.scores_of_ids(rarer, commoner), 2)
    typed, terms = np.concatenate([rarer, commoner]), np.concatenate([commoner, rarer])
    groups, best = vocabulary.variant_groups, np.zeros(len(vocabulary))
    scores[groups[typed] == groups[terms]] = 0
    np.maximum.at(best, typed, scores)
    is_first, leaders = scores >= best[typed] - _BEST_MARGIN, np.arange(len(vocabulary))
    is_best = scores == best[typed]
    leaders[typed[is_best]] = terms[is_best]
    is_main = model.pair_scorer.scores_of_ids(typed, leaders[terms]) >= model.threshold
    rows = np.flatnonzero((scores >= least_score) & (scores > 0) & (is_main | is_first))
    rows = rows[np.lexsort((-scores[rows], typed[rows]))]
    columns = zip(
        *(column[rows].tolist() for column in (typed, terms, scores, is_main, is_first)), strict=True
    )
    for word, own in groupby(columns, key=lambda row: row[0]):
        name = vocabulary.names[word]
        if not (name.isalpha() and _is_plain(model, word)):
            continue
        for _, term, *facts in own:
            other = vocabulary.names[term].lower()
            if (name.isupper() or other.isalnum()) and other != name.lower() and _is_plain(model, term):
                yield _Offer._make((name.lower(), other, *facts, int(vocabulary.counts[term])))


def _is_plain(model: Model, term: int) -> bool:
    """An analyzer takes "US" for "us" and "C++" for "c", and may drop a stop word."""
    name, key = model.vocabulary.names[term], model.vocabulary.keys[term]
    words = [name.lower()] if name.isalnum() else model.vocabulary.language.words(name.lower())
    is_plain = key == key.casefold() and len(name) > 2 and all(map(str.isalnum, words))
    return is_plain and model.vocabulary.stop_words.isdisjoint(words)


def _is_variant(offer: _Offer) -> bool:
    matcher = SequenceMatcher(None, offer.typed, offer.term)
    return matcher.real_quick_ratio() >= _SPELLED_ALIKE and matcher.ratio() >= _SPELLED_ALIKE


def _is_safe(offer: _Offer, threshold: float) -> bool:
    return offer.is_main_sense and (offer.score >= threshold or _is_variant(offer))


def _offers_for(index: IndexTerms, model: Model, threshold: float) -> list[_Offer]:
    """Those that suit the index. Rescues lead, and in each part the terms most typical of this index."""
    offers = list(_offers(model, threshold - _RESCUE_LENIENCE))
    # A count would take "ravenously" for "raven" under a stemmer.
    if (written := index.written_words()) is not None:
        written |= {model.vocabulary.inflections.get(word, word) for word in written}
        offers = [
            offer for offer in offers if written.issuperset(model.vocabulary.language.words(offer.term))
        ]
    counts = index.counts({term for offer in offers for term in offer[:2]})
    offers = [offer for offer in offers if counts[offer.term]]
    rescues = [offer for offer in offers if _rescues(offer, counts)]
    others = [offer for offer in offers if not _rescues(offer, counts) and _suits(offer, counts, threshold)]

    def worth(offer: _Offer) -> float:
        return (counts[offer.term] - counts[offer.typed]) / (offer.term_uses + _RARE_USES)

    return sorted(rescues, key=worth, reverse=True) + sorted(others, key=worth, reverse=True)


def _rescues(offer: _Offer, counts: Mapping[str, int]) -> bool:
    """That the index has the word at all shows that it belongs to the field, and that people may type it."""
    typed, term = counts[offer.typed], counts[offer.term]
    return offer.is_first_choice and 0 < typed <= _PLENTY_OF_DOCUMENTS and term >= _RESCUE_RATIO * typed


def _suits(offer: _Offer, counts: Mapping[str, int], threshold: float) -> bool:
    typed, term = counts[offer.typed], counts[offer.term]
    if not offer.is_main_sense or offer.score < threshold - _LENIENCE:
        return False
    is_sure = offer.score >= threshold or typed <= _FEW_DOCUMENTS
    is_modest = typed <= _PLENTY_OF_DOCUMENTS and (not typed or term <= _MAX_COMMONNESS * typed)
    return (is_sure and is_modest) or _is_variant(offer)


def keeps_hits(rule: Rule) -> bool:
    """Whether its left side is one word. The server would search for several only as a phrase."""
    is_ideographs = len(rule.typed) > 1 and max(rule.typed) >= "\u2e80"
    return not is_ideographs and is_word(rule.typed)


def terms_of(rules: Iterable[Rule]) -> set[str]:
    """Those on either side."""
    return {term for rule in rules for term in (rule.typed, *rule.synonyms)}


def without(rules: Sequence[Rule], terms: Collection[str]) -> list[Rule]:
    """The rules with these terms taken out, on either side."""
    kept = (Rule(typed, tuple(term for term in own if term not in terms)) for typed, own in rules)
    return [rule for rule in kept if rule.synonyms and rule.typed not in terms]
