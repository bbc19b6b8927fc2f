"""Whether a synonym is one in the sense that is meant, so that it may add hits."""

from collections.abc import Sequence
from functools import lru_cache

from spacy_relsim import Model
from spacy_relsim.lang.words import words_of
from spacy_relsim.scoring.sense_reader import Context
from spacy_relsim.scoring.senses import Mention

from ..backend.word_sample import WordSample
from .thesaurus import Synonym

# Set by reading the terms for development queries of Home Depot and NFCorpus.
SURE_SCORE = 0.96  # from which a synonym that the index hardly has may stand for a word that it has often
_LIKELY_SCORE = 0.9  # where the index confirms it
_UNCHECKED_SCORE = 0.85  # where the index hardly has the typed word, or there is none to ask
_MAX_LOSS = 0.08  # of the score, when the terms are read in their contexts
_LIKENESS = 0.1  # of their companies, which confirms a pair
_ENOUGH = 10  # uses, and words around them, for a company to mean anything
_TOPIC_WORDS = 16
_CACHED_PAIRS = 20_000


class SenseCheck:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._in_query = lru_cache(256)(self._mention)
        self._verdicts: dict[tuple[int, str, str], bool] = {}

    def is_meant(
        self,
        typed: str,
        synonym: Synonym,
        before: Sequence[str],
        after: Sequence[str],
        sample: WordSample | None,
    ) -> bool:
        """`before` and `after` are the other typed words."""
        if synonym.is_same_term or not synonym.relation.adds_hits:
            return synonym.is_same_term
        key = sample.serial if sample else -1, typed, synonym.text
        if (verdict := self._verdicts.get(key)) is None:
            if len(self._verdicts) > _CACHED_PAIRS:
                self._verdicts.clear()
            verdict = self._verdicts[key] = self._holds_in_index(typed, synonym, sample)
        if not verdict or not (before or after):
            return verdict
        other = Mention(self._model.resolver.resolve(synonym.text), is_in_text=True)
        return self._keeps_score(synonym, self._in_query(typed, tuple(before), tuple(after)), other)

    def _holds_in_index(self, typed: str, synonym: Synonym, sample: WordSample | None) -> bool:
        """Whatever else was typed."""
        words, other = words_of(typed), synonym.text
        edges = {words[0], words[-1]}.difference(words_of(other)) if words[1:] else ()
        if not self._model.vocabulary.stop_words.isdisjoint(edges):
            return False  # "all in" is seldom the idiom, but "trash can" keeps the word of "garbage can"
        is_plain = self._has_one_sense(typed) and self._has_one_sense(other)
        if sample is None:
            return is_plain or synonym.score >= _UNCHECKED_SCORE
        if sample.count(typed) and set(words_of(other)) < set(words):
            # "mower" may stand for "lawn mower" where most are that, but "charger" not for one kind.
            return self._has_one_sense(other) and 2 * sample.count(typed) > sample.count(other)
        is_told = [
            min(company.uses, len(company.weights)) >= _ENOUGH
            for company in map(sample.company, (typed, other))
        ]
        is_alike = sample.likeness(typed, other) >= _LIKENESS
        if is_plain:
            return is_alike or not all(is_told)
        if all(is_told) or (is_told[0] and " " in other):  # a rare phrase is often two words by chance
            is_likely = is_alike and synonym.score >= _LIKELY_SCORE
        else:
            least = _UNCHECKED_SCORE if not is_told[0] else _LIKELY_SCORE if is_alike else SURE_SCORE
            is_likely = synonym.score >= least
        return is_likely and self._keeps_score(
            synonym, *(self._in_index(text, sample) for text in (typed, other))
        )

    def _has_one_sense(self, text: str) -> bool:
        resolver = self._model.resolver
        return len(resolver.senses(resolver.resolve(text))) <= 1

    def _keeps_score(self, synonym: Synonym, typed: Mention, other: Mention) -> bool:
        return self._model.mentions.score(typed, other) >= synonym.score - _MAX_LOSS

    def _mention(self, term: str, before: Sequence[str], after: Sequence[str]) -> Mention:
        return self._model.mentions.in_context(term, Context(before, after))

    def _in_index(self, term: str, sample: WordSample) -> Mention:
        """The term among the words that are typical near it, which tell its topic."""
        own = self._model.vocabulary.key(term).split()
        near = [word for word in sample.company(term).weights if word not in own][:_TOPIC_WORDS]
        return self._mention(term, [*near[1::2][::-1], "", ""], ["", "", *near[::2]])
