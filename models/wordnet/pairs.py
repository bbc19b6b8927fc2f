"""Labelled pairs from WordNet, each weighted by how usual the two senses are."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product

from spacy.lang.en.stop_words import STOP_WORDS

from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import LabelledPair

from .database import SynsetId, WordNet

_MAX_FAMILY = 60  # the hundreds of kinds of "person" are not siblings in any useful sense
_MIN_WEIGHT = {Relation.SIBLING: 0.45, Relation.RELATED: 0.45, Relation.BROADER: 0.15}
_LOOSE = {Relation.SIBLING, Relation.RELATED}  # so numerous that only everyday terms are listed
# Where a pair has two relations, the weight times this decides.
_PRIORITY = {
    Relation.ANTONYM: 8.0,
    Relation.SYNONYM: 4.0,
    Relation.NEAR_SYNONYM: 2.0,
    Relation.BROADER: 1.5,
    Relation.SIBLING: 0.6,
    Relation.RELATED: 0.5,
}
_TRUST = {
    Relation.ANTONYM: 1.0,
    Relation.SYNONYM: 1.0,
    Relation.NEAR_SYNONYM: 0.7,
    Relation.BROADER: 0.7,
    Relation.SIBLING: 0.1,
    Relation.RELATED: 0.1,
}

Member = tuple[str, float]


def derive_pairs(wordnet: WordNet, folded_forms: Collection[str]) -> list[LabelledPair]:
    """One relation a pair. `folded_forms` are left out, or their senses would pass to their base."""
    members = {
        synset_id: [(word, _usualness(wordnet, word, synset_id, folded_forms)) for word in synset.words]
        for synset_id, synset in wordnet.synsets.items()
    }
    tagged = {word for word in wordnet.senses if wordnet.times_tagged(word)}
    best: dict[tuple[str, str], LabelledPair] = {}
    for (first, first_share), (second, second_share), relation, strength in _links(wordnet, members):
        weight = round(strength * (first_share * second_share) ** 0.5, 2)
        if weight <= _MIN_WEIGHT.get(relation, 0) or first.lower() == second.lower():
            continue
        if (relation in _LOOSE or strength < 0.5) and not _is_everyday(first, second, tagged):
            continue
        key = (first, second) if first < second else (second, first)
        rival = best.get(key)
        if rival is None or weight * _PRIORITY[relation] > rival.weight * _PRIORITY[rival.relation]:
            best[key] = LabelledPair(
                *((first, second) if relation == Relation.BROADER else key), relation, weight
            )
    return sorted(best.values())


def as_lexicon(pairs: Sequence[LabelledPair]) -> list[LabelledPair]:
    """Weights for overruling the text. WordNet files many synonyms as siblings, so those count little."""
    return [pair._replace(weight=pair.weight**0.6 * _TRUST[pair.relation]) for pair in pairs]


def _is_everyday(first: str, second: str, tagged: Collection[str]) -> bool:
    """One term is in use, and the other is too or is a single word."""
    terms = first.lower(), second.lower()
    return any(term in tagged for term in terms) and all(term in tagged or term.isalpha() for term in terms)


def _usualness(wordnet: WordNet, word: str, synset_id: SynsetId, folded_forms: Collection[str]) -> float:
    """How often the word has this sense, relative to its commonest sense. 0 leaves the word out."""
    lower = word.lower()
    is_symbol = word != lower and (lower in STOP_WORDS or (len(word) < 3 and not word.isupper()))
    is_taxon = word.startswith(("genus ", "family ", "order ", "class ", "subfamily ")) and word != lower
    if lower in folded_forms or is_symbol or is_taxon or len(word) < 2 or word.count(" ") > 3:
        return 0.0
    if not any(character.isalpha() for character in word):
        return 0.0
    uses = {
        sense: wordnet.tag_counts[lower, pos, number] + 1 / number
        for pos, senses in wordnet.senses[lower].items()
        for number, sense in enumerate(senses, 1)
    }
    return uses[synset_id] / max(uses.values())


def _links(
    wordnet: WordNet, members: dict[SynsetId, list[Member]]
) -> Iterator[tuple[Member, Member, Relation, float]]:
    for synset_id, synset in wordnet.synsets.items():
        own = members[synset_id]
        for first, second in combinations(own, 2):
            yield first, second, Relation.SYNONYM, 1.0
        for pointer in synset.pointers:
            if pointer.source_word and pointer.symbol in ("!", "+", "\\"):
                first, second = own[pointer.source_word - 1], members[pointer.target][pointer.target_word - 1]
                if pointer.symbol != "!":
                    yield first, second, Relation.RELATED, 1.0
                elif first[1] and second[1]:
                    # People hear a direct opposite as one even when the sense is not the usual one.
                    yield (
                        (first[0], max(first[1], 0.5)),
                        (second[0], max(second[1], 0.5)),
                        Relation.ANTONYM,
                        1.0,
                    )
        for first_id, second_id, relation, strength in _synset_links(wordnet, synset_id):
            # Siblings are many, so each is known by its first two names only.
            limit = 2 if relation == Relation.SIBLING else None
            for first, second in product(members[first_id][:limit], members[second_id][:limit]):
                yield first, second, relation, strength


def _synset_links(
    wordnet: WordNet, synset_id: SynsetId
) -> Iterator[tuple[SynsetId, SynsetId, Relation, float]]:
    synset = wordnet.synsets[synset_id]
    satellites = [] if synset.is_satellite else synset.targets("&")
    for other in satellites + synset.targets("$"):
        yield synset_id, other, Relation.NEAR_SYNONYM, 1.0
    if synset_id[0] == "a":
        for other in synset.targets("^"):
            yield synset_id, other, Relation.NEAR_SYNONYM, 0.8
    if len(satellites) <= _MAX_FAMILY // 2:
        for first, second in combinations(satellites, 2):
            yield first, second, Relation.SIBLING, 0.6
    for opposite in synset.targets("!"):
        yield synset_id, opposite, Relation.ANTONYM, 0.6
        for satellite in satellites:
            yield satellite, opposite, Relation.ANTONYM, 0.4
    for parent in synset.targets("@", "@i"):
        yield synset_id, parent, Relation.BROADER, 1.0
        for grandparent in wordnet.synsets[parent].targets("@"):
            yield synset_id, grandparent, Relation.BROADER, 0.4
    if len(children := synset.targets("~", "~i")) <= _MAX_FAMILY:
        for first, second in combinations(children, 2):
            yield first, second, Relation.SIBLING, 1.0
    for other in synset.targets("#m", "#p", "#s", "*", ">", "="):
        yield synset_id, other, Relation.RELATED, 1.0
