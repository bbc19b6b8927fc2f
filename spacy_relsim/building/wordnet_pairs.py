"""Labelled pairs from a wordnet, each weighted by how usual the two senses are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from ..corpus.tokens import blank_pipeline
from ..corpus.words import listed_inflections
from ..model.relations import Relation
from ..readers.pairs import LabelledPair
from .dictionaries import Row, is_satellite, uses

_MAX_FAMILY = 60  # the hundreds of kinds of "person" are not siblings in any useful sense
_MIN_WEIGHT = {Relation.SIBLING: 0.45, Relation.BROADER: 0.15}
# Where a pair has two relations, the weight times the first number decides. The second is its trust in a
# lexicon: wordnets file many synonyms as siblings.
_PRIORITY_AND_TRUST = {
    Relation.ANTONYM: (8.0, 1.0),
    Relation.SYNONYM: (4.0, 1.0),
    Relation.NEAR_SYNONYM: (2.0, 0.7),
    Relation.BROADER: (1.5, 0.7),
    Relation.SIBLING: (0.6, 0.1),
}

Member = tuple[str, float]  # a name, and how usual the sense is for it
Link = tuple[Sequence[Member], Sequence[Member], Relation, float]


def derive_pairs(synsets: Sequence[Row], lang: str) -> list[LabelledPair]:
    """One relation a pair."""
    counted = {name.lower() for row in synsets for name, count in row["counts"].items() if count}
    best: dict[tuple[str, str], tuple[float, LabelledPair]] = {}
    for ones, others, relation, strength in _links(synsets, _members(synsets, lang)):
        for (first, share), (second, other_share) in product(ones, others):
            weight = round(strength * (share * other_share) ** 0.5, 2)
            terms = first.lower(), second.lower()
            if weight <= _MIN_WEIGHT.get(relation, 0) or terms[0] == terms[1]:
                continue
            # Such pairs are so many that only those of everyday terms are listed.
            if counted and (relation == Relation.SIBLING or strength < 0.5):
                is_used = [term in counted for term in terms]
                if not all(is_used) and not (any(is_used) and terms[is_used[0]].isalpha()):
                    continue
            key, claim = (min(first, second), max(first, second)), weight * _PRIORITY_AND_TRUST[relation][0]
            if key not in best or claim > best[key][0]:
                pair = (first, second) if relation == Relation.BROADER else key
                best[key] = claim, LabelledPair(*pair, relation, weight)
    return sorted(pair for _, pair in best.values())


def as_lexicon(pairs: Sequence[LabelledPair]) -> list[LabelledPair]:
    """With weights for overruling the text."""
    return [pair._replace(weight=pair.weight**0.6 * _PRIORITY_AND_TRUST[pair.relation][1]) for pair in pairs]


def _members(synsets: Sequence[Row], lang: str) -> dict[str, list[Member]]:
    """Without forms that fold, whose senses would pass to their base."""
    folded, stop_words, most = (
        listed_inflections(lang)[0],
        blank_pipeline(lang).Defaults.stop_words,
        defaultdict[str, float](float),
    )
    for row in synsets:
        for name in row["terms"]:
            most[name.lower()] = max(most[name.lower()], uses(row, name))

    def is_usable(name: str, row: Row) -> bool:
        lower, (first, _, rest) = name.lower(), name.partition(" ")
        is_symbol = name != lower and (lower in stop_words or (len(name) < 3 and not name.isupper()))
        is_taxon = first.islower() and rest.istitle() and rest in row["terms"]  # "genus Quercus"
        is_word = len(name) > 1 and name.count(" ") <= 3 and any(map(str.isalpha, name))
        return is_word and not (lower in folded or is_symbol or is_taxon)

    return {
        row["id"]: [
            (name, uses(row, name) / most[name.lower()]) for name in row["terms"] if is_usable(name, row)
        ]
        for row in synsets
    }


def _links(synsets: Sequence[Row], members: dict[str, list[Member]]) -> Iterator[Link]:
    rows, children, opposed = {row["id"]: row for row in synsets}, defaultdict(list), defaultdict(list)
    for row in synsets:
        for parent in row["broader"]:
            children[parent].append(row["id"])
        for name in row["terms"] if row["antonyms"] else ():
            opposed[name].append(row)
    for row in synsets:
        own = members[row["id"]]
        yield own, own, Relation.SYNONYM, row["trust"]
        similar = [] if is_satellite(row) else [one for one in row["similar"] if one in rows]
        yield from ((own, members[one], Relation.NEAR_SYNONYM, 1.0) for one in similar)
        for parent in filter(rows.__contains__, row["broader"]):
            yield own, members[parent], Relation.BROADER, 1.0
            yield from ((own, members.get(one, []), Relation.BROADER, 0.4) for one in rows[parent]["broader"])
        satellites = [one for one in similar if is_satellite(rows[one])]
        for family, limit, strength in (
            (satellites, _MAX_FAMILY // 2, 0.6),
            (children[row["id"]], _MAX_FAMILY, 1.0),
        ):
            for one, other in combinations(family if len(family) <= limit else [], 2):
                yield members[one][:2], members[other][:2], Relation.SIBLING, strength
        for name in row["antonyms"]:
            answering = [
                other for other in opposed[name] if not set(other["antonyms"]).isdisjoint(row["terms"])
            ]
            if not answering:  # it is listed on one side only
                yield own[:1], [(name, 1.0)], Relation.ANTONYM, row["trust"]
            # Of several senses that are opposed to this word, the one that was filed nearest is meant.
            for other in sorted(answering, key=lambda one: abs(one["number"] - row["number"]))[:1]:
                theirs = members[other["id"]]
                yield _named(own, other), _named(theirs, row), Relation.ANTONYM, row["trust"]
                yield own, theirs, Relation.ANTONYM, 0.6
                yield from ((members[one], theirs, Relation.ANTONYM, 0.4) for one in satellites)


def _named(members: Sequence[Member], opposite: Row) -> list[Member]:
    """People hear a direct opposite as one even when the sense is not the usual one."""
    return [(name, max(share, 0.5)) for name, share in members if name in opposite["antonyms"]]
