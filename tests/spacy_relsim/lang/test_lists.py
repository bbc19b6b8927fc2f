from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import default_pairs


def test_the_default_pairs_teach_every_relation_and_omit_rated_pairs():
    pairs = default_pairs()
    relations = {pair[:2]: pair.relation for pair in pairs}
    assert set(relations.values()) == set(Relation) - {
        Relation.NARROWER,
        Relation.RELATED,
        Relation.UNRELATED,
    }
    assert relations["beech", "tree"] == Relation.BROADER
    # Three of Miller and Charles's pairs, all synonyms in WordNet.
    assert not {("automobile", "car"), ("gem", "jewel"), ("midday", "noon")} & set(relations)
    assert relations["auto", "automobile"] == Relation.SYNONYM
