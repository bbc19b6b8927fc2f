import pytest

from spacy_relsim import RelsimError
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import read_labelled_pairs, read_rated_pairs


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table.csv").write_bytes(content.encode())
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "word1\tword2\tscore\nsofa\tlove seat\t7.5\ncar\ttree\t1\n",
        "sofa,love seat,7.5\ncar,tree,1",
        "\ufeffWord 1;Word 2;Score\r\n\r\nsofa;love seat;7,5\r\n;;\r\ncar;tree;1\r\n",
        'My ratings,,\nMade in May, by us\n\nword1,word2,score\n"sofa", "love seat","7,5"\ncar , tree , 1\n',
        "sep=;\nscore;pos;word1;word2\n7.5;N;sofa;love seat\n1;N;car;tree\n",
        "Word 1,Word 2,Human (mean)\nsofa,love seat,7.5\ncar,tree,1\n",
        "Ratings\nleft|right|mean\nsofa|love seat|7.5\ncar|tree|1\n",
        '# a comment\nsofa "love seat" 7.5\ncar  tree 1\n',
        ",sofa,love seat,7.5,\n,car,tree,1,\n",
        "sofa,,love seat,7.5\ncar,,tree,1\n",
        'word1,,word2,score,note\nsofa,,"love\nseat" ,７.５,"two\n\nlines"\ncar,,tree,1\n',
    ],
)
def test_ratings_as_people_save_them(saved, content):
    assert read_rated_pairs(saved(content)) == [("sofa", "love seat", 7.5), ("car", "tree", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("word1,word2,score\n", "has no pairs"),
        ("a,b,1\nc,d,high\n", "line 2: the score 'high' is not a number"),
        ("a,b,1\nc,d,nan\n", "line 2: the score 'nan'"),
        ("a,b,n/a\nc,d,1\n", "line 1: the score 'n/a'"),
        ("word1,word2\na,b\n", "line 2: there is no score"),
        ('a,b,1\n"c,d,2\ne,f,3\n', "line 2: .* Close the quotes"),
        ("word1,word2,score\nc,,2\n", "line 2: a term is missing"),
        ("word1,word2,score\na,b,7,5\n", "line 2: more cells"),
        ("word1,word2,mean,sd\na,b,1,2\n", "cannot tell which column is the score"),
        ("word1,word2,score,rating\na,b,1,2\n", "mean the same"),
        (f"a,{'b' * 300},1\n", "over 200 characters"),
    ],
)
def test_faulty_ratings(saved, content, message):
    with pytest.raises(RelsimError, match=message):
        read_rated_pairs(saved(content))


def test_relations_weights_and_plain_lists_of_synonyms(saved):
    assert read_labelled_pairs(
        saved("word1;word2;Label;Weight\nhot;cold;ANTONYMS;\noak;tree;Hypernym;0,5\n")
    ) == [
        ("hot", "cold", Relation.ANTONYM, 1),
        ("oak", "tree", Relation.BROADER, 0.5),
    ]
    assert read_labelled_pairs(saved("sofa,couch\nfirst,initial\n")) == [
        ("sofa", "couch", Relation.SYNONYM, 1),
        ("first", "initial", Relation.SYNONYM, 1),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,synonym\nc,d,friend\n", "line 2: 'friend' is not a relation"),
        ("a,b,antonym\nc,d\n", "line 2: the relation is missing"),
        ("a,b\nc,d,antonym\n", "line 1: the relation is missing"),
        ("a,b,synonym,3\n", "out of range"),
        ("word1,word2,score\nhot,cold,0.1\n", "which column is the relation"),
    ],
)
def test_faulty_relations(saved, content, message):
    with pytest.raises(RelsimError, match=message):
        read_labelled_pairs(saved(content))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("pair", [("Größe", "Maß"), ("niño", "chico"), ("à", "la"), ("£5", "fiver")])
def test_the_encodings_that_excel_saves(tmp_path, encoding, pair):
    (tmp_path / "a.csv").write_bytes(";".join(pair).encode(encoding))
    assert read_labelled_pairs(tmp_path / "a.csv") == [(*pair, Relation.SYNONYM, 1)]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_stray_quote_never_joins_rows(saved, separator):
    content = "a,b\n" * 40 + 'c,"d\ne,f\ng,h"\n'
    with pytest.raises(RelsimError, match="line 41: a quote runs over whole rows, to line 43"):
        read_labelled_pairs(saved(content.replace(",", separator)))
