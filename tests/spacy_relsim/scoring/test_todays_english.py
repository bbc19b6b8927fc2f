import pytest


def pairs(text):
    return [tuple(pair.strip().split(" / ")) for pair in text.split(";")]


@pytest.mark.parametrize(
    "pair",
    pairs(
        "log in / sign in; ML / machine learning; HR / human resources; US / USA; CV / resume; "
        "laptop / notebook; sneakers / trainers; non-invasive / noninvasive; Power BI / PowerBI; "
        "Sr. Data Analyst / Senior Data Analyst; salt & pepper mill / salt and pepper mill; R & D / R&D; "
        "director, research / director of research; director, research / research director; two / 2; "
        "two sofas / 2 couches; Little, Anna / Anna Little; Sr. Engineer / Senior Engineer; "
        "sr manager / senior manager; 1,000 / 1000; 10,000 mAh / 10000 mAh; $1,250.50 / $1250.50"
    ),
)
def test_today_s_synonyms_and_plain_variants_are_the_same(english, pair):
    assert english.score(*pair) == english.score_matrix(pair[:1], pair[1:])[0, 0] >= english.threshold


@pytest.mark.parametrize(
    "pair",
    pairs(
        "kale / lettuce; password / countersign; bug / badger; pacifier / make peace; screws / prison guard; "
        "PM / autopsy; black pepper / white pepper; CEO / chief operating officer; Python 2 / Python 3; "
        "breast cancer / breast tumor; Anna Little / Anna Small; Little, Anna / Small, Anna; "
        "Davis / Miles Davis; Hindu / Hindi; Russia / Soviet Union; .NET / Internet; car pet / carpet; "
        "no table / notable; cup of tea / tea cup; two sofas / three sofas; Sr. Engineer / Junior Engineer; "
        "1,5 l / 15 l; 1.000 kg / 1000 kg; 0,125 g / 0125 g"
    ),
)
def test_rare_senses_lumped_things_and_people_stay_apart(english, pair):
    assert english.score(*pair) < english.threshold


@pytest.mark.parametrize("pair", pairs("laptop / desktop; credit card / debit card; gay / lesbian"))
def test_siblings_are_no_opposites(english, pair):
    assert english.explain(*pair).relation not in ("antonym", "synonym")
    assert pair[1] in dict(english.similar(pair[0], among=[pair[1], "sofa"]))


@pytest.mark.parametrize(
    ("term", "unwanted"),
    [("autistic", {"ill", "sick", "uncool"}), ("transgender", {"homosexual"}), ("screws", {"copulate"})],
)
def test_nothing_demeaning_is_offered(english, term, unwanted):
    assert unwanted.isdisjoint(dict(english.similar(term)))


def test_a_list_is_a_context(english):
    skills = ["Python", "SQL", "Docker", "Linux", "Kubernetes", "compilers", "JavaScript"]
    staff = ["chef", "bartender", "dishwasher", "restaurant", "barista", "menu"]
    assert max(map(len, english.group([*skills, "Java", "Coffee", "Go", "Travel"]))) == 1
    among_skills, among_staff = (
        dict(english.similar("server", 20, among=[*terms, "server", "waiter"]))["waiter"]
        for terms in (skills, staff)
    )
    assert among_skills < english.threshold <= among_staff


@pytest.mark.parametrize(
    ("term", "sentence", "unwanted"),
    [
        ("account", "The account is blocked until you reset the password.", "history"),
        ("greater", "The drug was found in greater concentrations in the liver.", "excellent"),
    ],
)
def test_a_substitute_at_the_threshold_fits_the_sentence(english, term, sentence, unwanted):
    assert english.score(term, unwanted, context=sentence) < english.threshold


def test_a_phrase_keeps_its_synonym_in_a_sentence(english):
    sentence = "The patient was admitted with a heart attack."
    assert english.score("heart attack", "myocardial infarction", context=sentence) >= english.threshold


def test_a_substitute_has_the_part_of_speech(english):
    nouns, verbs = (dict(english.similar("book", 30, pos=pos)) for pos in ("NOUN", "VERB"))
    assert "reserve" in verbs and "textbook" in nouns and "textbook" not in verbs
