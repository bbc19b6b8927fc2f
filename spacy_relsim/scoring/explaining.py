"""Says why two terms score as they do."""

from ..model.explanation import Basis, Explanation, PatternCount, Sense, swapped
from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.pair_table import LEARNED, Origin
from ..model.relations import RELATED_FROM, Relation
from .pair_scores import Judged, PairScorer
from .senses import Mention
from .term import Reading, Term

_BASES: dict[Origin, Basis] = {
    Origin.ABBREVIATION: "abbreviation",
    Origin.SPELLING: "spelling",
    Origin.SAME_WORD: "spelling",
    Origin.WORDS: "words",
    Origin.DOMAIN: "domain",
    Origin.CONTEXTS: "contexts",
}
_NAMES_SHOWN = 5
_NEAR_SYNONYM_FROM = 0.45


def explain(
    parts: Parts, scorer: PairScorer, texts: tuple[str, str], first: Mention, second: Mention, score: float
) -> Explanation:
    """`score` is that of the two mentions, which a context may have moved."""
    one, other, table = first.term, second.term, parts.pairs
    judged = scorer.judge(one, other)
    sense = _shared_sense(parts, scorer, first, second) if one.key != other.key else None
    unknown = {text: term for text, term in zip(texts, (one, other), strict=True) if not term.is_known}
    readings = {text: _reading(scorer, term) for text, term in unknown.items()}
    if judged.basis == "unknown":
        unread = tuple(text for text, term in unknown.items() if term.reading is Reading.UNKNOWN)
        return Explanation(*texts, 0.0, "unknown", "unknown", unknown=unread)
    basis: Basis = judged.basis
    patterns, snippets, row = [], 0, judged.row
    if row is not None:
        for pattern, is_in_order, count in table.leading_patterns(row, one.id, other.id):
            text = parts.patterns.shown[pattern]
            patterns.append(PatternCount(text if is_in_order else swapped(text), count))
        basis = (
            "lexicon"
            if table.is_in_lexicon(row)
            else "patterns"
            if table.snippet_count(row) or patterns
            else "vectors"
        )
        basis = "decision" if judged.basis == "decision" else _BASES.get(table.origin(row), basis)
        snippets = table.snippet_count(row)
    return Explanation(
        *texts,
        score,
        _relation(parts, scorer, one, other, judged, score, sense is not None).label,
        basis,
        tuple(patterns),
        snippets,
        table.relational_score(row) if row is not None and snippets else None,
        tuple(unknown),
        is_learned=row is not None and table.origin(row) in LEARNED and not table.is_in_lexicon(row),
        sense=sense,
        readings=readings,
        score_without_context=None if score == judged.score else judged.score,
    )


def _relation(
    parts: Parts, scorer: PairScorer, one: Term, other: Term, judged: Judged, score: float, shares_sense: bool
) -> Relation:
    if score >= parts.metadata.threshold:
        return Relation.SYNONYM
    relation = scorer.relation(one, other)
    if relation is not None and relation != Relation.SYNONYM:
        return relation
    if knowledge := parts.knowledge:
        for low, high, ranked in ((one, other, Relation.BROADER), (other, one, Relation.NARROWER)):
            usual = [concept for concept, share in scorer.resolver.senses(low).items() if share > 0.5]
            if not scorer.resolver.senses(high).keys().isdisjoint(knowledge.broader[usual].tolist()):
                return ranked
    if score >= _NEAR_SYNONYM_FROM and (shares_sense or judged.score >= parts.metadata.threshold):
        return Relation.NEAR_SYNONYM
    return Relation.RELATED if score >= RELATED_FROM else Relation.UNRELATED


def _shared_sense(parts: Parts, scorer: PairScorer, first: Mention, second: Mention) -> Sense | None:
    knowledge, resolver = parts.knowledge, scorer.resolver
    one, other = resolver.senses(first.term), resolver.senses(second.term)
    shared = [
        concept for concept in one if concept in other and knowledge and knowledge.kinds[concept] <= Kind.NAME
    ]
    if not knowledge or not shared:
        return None

    def likelihood(concept: int) -> float:
        reaches = (own.reach.get(concept, (0.01,))[0] for own in (first, second) if own.reach)
        return min(reaches, default=1.0) * one[concept] * other[concept]

    def names(concept: int) -> list[str]:
        terms = map(resolver.of_entry, knowledge.members_of(concept))
        own = (first.term.key, second.term.key)
        offered = (
            t for t in terms if t.key in own or not any(scorer.is_offensive(t.key, key) for key in own)
        )
        return [term.name for term in offered][:_NAMES_SHOWN]

    concept = max(shared, key=likelihood)
    broader = names(knowledge.broader[concept]) if knowledge.broader[concept] >= 0 else []
    return Sense(
        Kind(knowledge.kinds[concept]).name.lower(), tuple(names(concept)), next(iter(broader), None)
    )


def _reading(scorer: PairScorer, term: Term) -> str:
    if term.reading is Reading.PHRASE:
        return "the words " + ", ".join(word.name for word in scorer.resolver.words(term)[:12])
    return term.reading.value.format(term.name)
