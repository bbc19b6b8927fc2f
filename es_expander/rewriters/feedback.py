"""The "feedback" ranking: rewards a hit for holding the typed words all and in order, searches once, and
adds the words that the top hits share."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..backend.lookups import Lookups, Probe, Steps
from ..backend.scroll import strings_in
from ..dsl.clauses import Clause, Query, boosted_name, clause_count, find_clauses, plain_copy, token_count
from ..dsl.schema import Schema
from ..ranking.boosts import bm25_idf
from .feedback_terms import WordChooser, words_in
from .synonyms import Addition, Expansion, Planner

_HITS = 10
_WORDS = 30
_MAX_CHARS_OF_A_HIT = 10_000
_MAX_TYPED_WORDS = 40
_PHRASE_BOOST = 0.2
_PRESENCE_BOOST = 0.25  # of a typed word's IDF
_FEEDBACK_BOOST = 2.0  # of all added words together, for a query of one word


@dataclass(frozen=True)
class _Target:
    """A clause, and the text fields that it searches."""

    clause: Clause
    boosts: dict[str, float]
    phrase_fields: list[str]
    typed: list[str]

    def match(self, text: str, fields: Iterable[str] = (), **options: Any) -> Query:
        names = [boosted_name(name, self.boosts[name]) for name in fields or self.boosts]
        analyzer = {"analyzer": self.clause.analyzer} if self.clause.analyzer else {}
        return {"multi_match": {"query": text, "fields": names, **analyzer, **options}}

    def probes(self, kind: str, text: str = "") -> list[Probe]:
        return [Probe(kind, field, text, self.clause.nested_path) for field in self.boosts]


@dataclass(frozen=True)
class FeedbackPlanner:
    planner: Planner  # of the synonyms
    lookups: Lookups
    chooser: WordChooser

    def expand(self, query: Query) -> Steps[Expansion]:
        searched = query.get("query", query)
        clauses = list(find_clauses(searched, depth=1))  # the wrapper takes one level
        expansion = yield from self.planner.expand(query)
        if not clauses:
            return expansion
        schema = yield from self.lookups.schema()
        targets = [target for clause in clauses if (target := self._target(clause, schema))]
        if not targets:
            return expansion
        room = self.planner.max_clauses - clause_count(searched, schema.text_field_count)
        room -= sum(3 * token_count(target.clause.text) * len(target.boosts) for target in targets)
        width = sum(len(target.boosts) for target in targets)
        if room < width or any(len(target.typed) > _MAX_TYPED_WORDS for target in targets):
            expansion.notes.append("The query is too long for feedback.")
            return expansion

        typed_idfs = yield from self._idfs(targets, [target.typed for target in targets])
        bodies = [self._wrap(target, idfs) for target, idfs in zip(targets, typed_idfs, strict=True)]
        hits = yield from self._top_hits(query, targets)
        weights = [
            self.chooser.candidates(typed, _texts(hits, target.boosts)) if typed else {}
            for target, typed in zip(targets, typed_idfs, strict=True)
        ]
        found_idfs = yield from self._idfs(targets, weights)
        for target, body, own, idfs in zip(targets, bodies, weights, found_idfs, strict=True):
            shares = _shares(own, idfs, min(_WORDS, room // width))
            strength = _FEEDBACK_BOOST * len(target.typed) ** 0.5
            body["should"] += [
                target.match(word, boost=round(strength * share, 5)) for word, share in shares.items()
            ]
            # Beside other clauses, or where words are required, the clause is meant to narrow the search.
            is_narrowing = len(clauses) > 1 or target.clause.needs_all or target.clause.counts_tokens
            if not is_narrowing and "sort" not in query:  # a sort could put the weakest hit first
                body["should"].insert(0, body.pop("must"))
            typed = set(map(self.chooser.thesaurus.key, target.typed))
            expansion.added.extend(
                Addition(target.clause.text, word, round(share, 3), "feedback", tuple(target.boosts))
                for word, share in shares.items()
                if self.chooser.thesaurus.key(word) not in typed
            )
        return expansion

    def _target(self, clause: Clause, schema: Schema) -> _Target | None:
        fields = schema.text_fields(clause.fields)
        typed = [word[0] for word in words_in(clause.text) if self.chooser.is_content(word[0])]
        if not fields or not typed:
            return None
        boosts = {name: boost for name, boost, _ in fields}
        return _Target(clause, boosts, [name for name, _, field in fields if field.has_positions], typed)

    def _idfs(
        self, targets: list[_Target], words: Iterable[Collection[str]]
    ) -> Steps[list[dict[str, float]]]:
        """For each target, the IDF of those of its words that the index has."""
        asked = list(zip(targets, words, strict=True))
        probes = {probe for target in targets for probe in target.probes("exists")}
        probes |= {probe for target, own in asked for word in own for probe in target.probes("all", word)}
        counts = yield from self.lookups.counts(probes)

        def most(probes: list[Probe]) -> int:
            return max(counts[probe] for probe in probes)

        return [
            {
                word: bm25_idf(matches, most(target.probes("exists")))
                for word in own
                if (matches := most(target.probes("all", word)))
            }
            for target, own in asked
        ]

    def _wrap(self, target: _Target, idfs: Mapping[str, float]) -> Query:
        """Puts a `bool` in the clause's place, with rewards for its own words, and returns its body."""
        clause, top_boost = target.clause, max(target.boosts.values())
        blended = clause.node.get("dis_max")
        inner = {"dis_max": {"queries": blended["queries"]}} if blended else clause.original
        rewards = [
            {
                "constant_score": {
                    "filter": target.match(word, operator="and"),
                    "boost": round(_PRESENCE_BOOST * idf * top_boost, 5),
                }
            }
            for word, idf in idfs.items()
        ]
        rewards += [
            target.match(
                clause.text[left.start() : right.end()],
                target.phrase_fields,
                type="phrase",
                boost=_PHRASE_BOOST,
            )
            for left, right in pairwise(words_in(clause.text))
            if target.phrase_fields and left[0] in idfs and right[0] in idfs
        ]
        body: Query = {"must": inner, "should": rewards, **clause.outermost}
        clause.node.clear()
        clause.node["bool"] = body
        return body

    def _top_hits(self, query: Query, targets: list[_Target]) -> Steps[list[dict[str, Any]]]:
        """With all the query's filters, so that no word comes from a document that they hide."""
        searched = query.get("query", query)
        if "post_filter" in query:
            searched = {"bool": {"must": searched, "filter": query["post_filter"]}}
        body: Query = {
            "query": plain_copy(searched),
            "size": _HITS,
            "_source": False,
            "fields": sorted({name for target in targets for name in target.boosts}),
            "track_total_hits": False,
            **{key: query[key] for key in ("runtime_mappings", "derived") if key in query},
        }
        return (yield from self.lookups.hits(body))


def _texts(hits: list[dict[str, Any]], fields: Collection[str]) -> list[tuple[float, str]]:
    """Each hit's score, and its text in those fields."""
    return [
        (
            hit["_score"],
            "\n".join(
                text[:_MAX_CHARS_OF_A_HIT]
                for name, text in strings_in(hit.get("fields", {}))
                if name in fields
            )[:_MAX_CHARS_OF_A_HIT],
        )
        for hit in hits
    ]


def _shares(weights: Mapping[str, float], idfs: Mapping[str, float], room: int) -> dict[str, float]:
    """The words that tell most, as many as fit, with weights that add up to 1."""
    chosen = []
    for word in sorted(idfs, key=lambda word: -weights[word] * idfs[word]):
        if token_count(word) <= room:
            chosen.append(word)
            room -= token_count(word)
    total = sum(weights[word] for word in chosen)
    return {word: weights[word] / total for word in sorted(chosen, key=lambda word: -weights[word])}
