"""Rewards a hit for the words that go with the query in the model's documents. It adds no hit."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from os import PathLike, fspath
from typing import Any

from spacy_relsim import Model, RelsimError
from spacy_relsim.model.related_tables import ENCODED_TOKENS, content_keys, words_of
from spacy_relsim.model.relations import Relation
from spacy_relsim.scoring.related import RelatedFinder

from ..backend.probes import Counts
from ..backend.steps import Steps
from ..dsl.clause_count import clause_count
from ..dsl.clauses import Query
from ..ranking.query_builders import in_fields
from ..synonyms.thesaurus import Thesaurus
from .query import Addition, Rewriter, TypedQuery

logger = logging.getLogger("es_expander")

MAX_TYPED_WORDS = 100
_CACHED_TEXTS = 1000
_CACHED_PAIRS = 100_000
_UNWANTED = (Relation.ANTONYM, Relation.SIBLING)
_LEAST_REWARD = 0.0001


def related_finder(
    model: Model, encoder: str | PathLike[str] | Callable[[Sequence[str]], Any] | None
) -> RelatedFinder | None:
    """None for a model that was not adapted to any documents. `encoder` is as for `Expander`."""
    tables = model.parts.related
    if encoder is not None and not (tables and tables.encoder_probe.size):
        raise RelsimError(
            "An encoder needs a model that was trained with it. "
            "Make one with `relsim train CORPUS --base en --encoder MODEL --output DIR`, and give that."
        )
    if isinstance(encoder, str | PathLike):
        from spacy_relsim.readers.encoder import read_encoder

        encoder = read_encoder(fspath(encoder), ENCODED_TOKENS)
    elif not (encoder is None or callable(encoder)):
        raise RelsimError(f"encoder is {encoder!r}. Give a folder, a name on the hub, or a function.")
    return RelatedFinder(tables, model.vocabulary, encoder) if tables else None


class WordRewards:
    """Lets words order the hits of a search text, unless a typed word vetoes them."""

    def __init__(self, model: Model, thesaurus: Thesaurus, max_clauses: int) -> None:
        self._model, self._thesaurus, self._max_clauses = model, thesaurus, max_clauses
        self._is_vetoed = lru_cache(_CACHED_PAIRS)(self._vetoes)
        self._term = lru_cache(_CACHED_PAIRS // 10)(model.resolver.resolve)

    def keys_in(self, text: str) -> list[str]:
        """The base forms of the words that are no stop words."""
        return content_keys(words_of(text), self._model.vocabulary)

    def allowed(self, text: str, rewards: Mapping[str, float]) -> dict[str, float]:
        """Those of the words that may count for the text."""
        keys = set(self.keys_in(text))
        inflections = self._model.vocabulary.inflections
        typed = [word for word in dict.fromkeys(words_of(text)) if inflections.get(word, word) in keys]
        # A block or a rejection may be on a phrase.
        phrases = [" ".join(typed[at : at + size]) for size in (2, 3) for at in range(len(typed) - size + 1)]
        phrases = [phrase for phrase in phrases if self._thesaurus.has_rule_on(phrase)]
        return {
            word: reward
            for word, reward in rewards.items()
            if inflections.get(word, word) in keys
            or not any(self._is_vetoed(own, word) for own in (*typed, *phrases))
        }

    def added_to(
        self, query: TypedQuery, number: int, rewards: Mapping[str, float], relation: str
    ) -> TypedQuery:
        """The query with the first of these words, as many as fit, for the text of that number."""
        text = query.texts[number]
        room = query.room - (self._max_clauses - query.room) * query.has_min_score  # it is rendered twice
        rewards = dict(islice(rewards.items(), max(0, room // 2 // len(text.fields))))
        if not rewards:
            return query
        boost, fields = max(query.boosts_of(text).values()), dict.fromkeys(text.fields, 1.0)
        functions: list[Query] = [{"weight": _LEAST_REWARD}]  # or a hit with none of the words would get 1
        functions += [
            {
                "filter": in_fields(text.clause, fields, word, operator="and"),
                "weight": max(round(boost * reward, 4), _LEAST_REWARD),
            }
            for word, reward in rewards.items()
        ]
        # Unlike a clause, the filter of a function is never highlighted.
        scored = {"function_score": {"functions": functions, "score_mode": "sum"}}
        rewarded = query.with_rewards(number, [scored], self._max_clauses)
        if rewarded is query:
            return query
        inflections, total = self._model.vocabulary.inflections, sum(rewards.values())
        listed = set(self.keys_in(text.corrected))
        listed.update(one.term for one in query.added if one.fields == tuple(text.fields))
        added = [
            Addition(text.clause.text, word, round(reward / total, 3), relation, tuple(text.fields))
            for word, reward in rewards.items()
            if word not in listed and inflections.get(word, word) not in listed
        ]
        in_functions = query.in_functions + clause_count(scored, query.schema)
        return rewarded._replace(added=(*query.added, *added), in_functions=in_functions)

    def _vetoes(self, typed: str, word: str) -> bool:
        scorer, thesaurus = self._model.pair_scorer, self._thesaurus
        if scorer.relation(self._term(typed), self._term(word)) in _UNWANTED:
            return True
        # As `is_barred`, which is several times slower, since it folds the words anew for each pair.
        is_named = thesaurus.has_rule_on(typed) or thesaurus.has_rule_on(word)
        may_offend = scorer.is_offensive(thesaurus.key(word), thesaurus.key(typed))
        may_offend = may_offend or scorer.is_offensive(word, thesaurus.key(typed))
        return may_offend or (is_named and thesaurus.is_barred(typed, word))


@dataclass(frozen=True)
class RelatedRewriter(Rewriter):
    """It needs no request."""

    rewards: WordRewards
    words_for: Callable[[str], Mapping[str, float]]

    @classmethod
    def of(cls, rewards: WordRewards, find: Callable[[str], Mapping[str, float]]) -> "RelatedRewriter":
        """`find` gives a text's related words with their rewards, the highest first."""
        return cls(rewards, lru_cache(_CACHED_TEXTS)(lambda text: rewards.allowed(text, find(text))))

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        yield from ()
        for number, text in enumerate(query.texts):
            if len(self.rewards.keys_in(text.corrected)) > MAX_TYPED_WORDS:
                query = query.with_notes("The query is too long for related words.")
                continue
            try:
                words = self.words_for(text.corrected)
            except Exception as error:  # the caller's encoder may raise anything, and must break no search
                logger.warning("The query got no related words. %r", error)
                query = query.with_notes(f"No related words were found: {error!r}.")
            else:
                query = self.rewards.added_to(query, number, words, "related")
        return query
