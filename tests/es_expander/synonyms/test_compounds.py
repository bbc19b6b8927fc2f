"""German search, under an analyzer that stems and one that does not."""

import live
import pytest

from es_expander import Expander

TITLES = [
    *(
        "Arbeitsjacke blau",
        "Jacke für die Arbeit",
        "Arbeits-Jacke grau",
        "Winterjacken in drei Farben",
        "Jackenknopf",
    ),
    *(
        "Arbeitshose mit zwei Taschen",
        "Hühnerei",
        "Polizei Kostüm",
        "Bäckerei Schürze",
        "Rind Steak",
        "Baumrinde",
        "Weiderind",
    ),
    *(
        "Handschuh",
        "Wanderschuhe",
        "Lehrer:innen Kalender",
        "Lehrerin Tasse",
        "Küchentisch",
        "Straße Teppich",
    ),
    *(
        "Wasser 1,5 Liter",
        "Saft 15 Liter",
        "Tastatur",
        "Couch",
        "Bahntechniker",
        "Rotwein",
        "Hemd weiß",
        "Hut schwarz",
        "Armbanduhr",
        "Waschmaschine",
        "Fahrradhelm Kinder",
    ),
]
JACKETS = {"Arbeitsjacke blau", "Jacke für die Arbeit", "Arbeits-Jacke grau"}


@pytest.fixture(scope="module", params=["standard", "german"])
def index(request, make_index, server):
    if request.param == "german" and hasattr(server.client, "options"):
        pytest.skip("the minimal Elasticsearch has no stemmer")
    return make_index(TITLES, {"title": {"type": "text", "analyzer": request.param}})


@pytest.fixture(scope="module")
def expander_for(german):
    def make(index, client=None, model=german, **options):
        return Expander(
            model, client=client or index.client, index=index.name, fields="title", timeout=30, **options
        )

    return make


@pytest.fixture(scope="module")
def expanders(expander_for, index):
    return [expander_for(index, client) for client in (index.client, live.as_reader(index.client))]


def match(text, operator="and"):
    return {"match": {"title": {"query": text, "operator": operator}}}


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ("Arbeitsjacke", JACKETS),
        ("Jacke für die Arbeit", JACKETS),
        ("Arbeits-Jacke", JACKETS),
        ("jacke", JACKETS | {"Winterjacken in drei Farben"}),
        ("Jakce", JACKETS | {"Winterjacken in drei Farben"}),
        ("Ei", {"Hühnerei"}),
        ("Rind", {"Rind Steak", "Weiderind"}),
        ("Schuhe", {"Wanderschuhe"}),
        ("Lehrer/in", {"Lehrer:innen Kalender", "Lehrerin Tasse"}),
        ("Kuechentisch", {"Küchentisch"}),
        ("strasse", {"Straße Teppich"}),
        ("1.5l", {"Wasser 1,5 Liter"}),
        ("Tastatru", {"Tastatur"}),
        ("Sofa", {"Couch"}),
        ("Zahntechniker", set()),
        ("Wein", {"Rotwein"}),
        ("Uhr", {"Armbanduhr"}),
        ("schwarzer Hut", {"Hut schwarz"}),
        ("Waschmaschiene", {"Waschmaschine"}),
        ("Arbeitsjake", JACKETS),
        ("Kinderfahrradhelm", {"Fahrradhelm Kinder"}),
    ],
)
def test_what_is_found(expanders, index, typed, titles):
    for expansion in (expander.explain(match(typed)) for expander in expanders):
        assert expansion.error is None and index.scores(expansion.query).keys() == titles


@pytest.mark.parametrize("ranking", ["relevance", "blend", "exact_first"])
def test_under_or_one_part_is_enough_and_ranks_last(expander_for, index, ranking):
    found = list(index.scores(expander_for(index, ranking=ranking).expand(match("Arbeitsjacke", "or"))))
    assert (
        found[0] == "Arbeitsjacke blau"
        and set(found[:3]) == JACKETS
        and "Winterjacken in drei Farben" in found
    )


def test_a_plain_word_finds_no_other_thing_that_starts_with_it(expander_for, index):
    assert "Jackenknopf" not in index.scores(expander_for(index).expand(match("Jacke", "or")))


def test_a_full_page_needs_both_parts(expander_for, make_index):
    index = make_index(
        [*(f"Arbeitsjacke {size}" for size in range(12)), "Arbeitshose", "Jacke für die Arbeit"]
    )
    found = index.scores(expander_for(index).expand(match("Arbeitsjacke", "or")))
    assert "Jacke für die Arbeit" in found and "Arbeitshose" not in found


def test_a_hidden_document_lends_no_compound(expander_for, make_index):
    index = make_index([{"title": "Winterjacke", "sku": "mine"}, {"title": "Geheimjacke", "sku": "theirs"}])
    query = {"bool": {"must": match("Jacke"), "filter": {"term": {"sku": "mine"}}}}
    assert [one.term for one in expander_for(index).explain(query).added] == ["Winterjacke"]


def test_a_compound_can_be_rejected(expander_for, index):
    found = index.scores(expander_for(index, block={"Jacke": ["Winterjacke"]}).expand(match("Jacke")))
    assert found.keys() == JACKETS


@pytest.mark.parametrize(("many", "rare"), [(300, "Regenjacke oder Winterjacke"), (2100, "Regenjacke")])
def test_rare_compounds_are_found_among_many_in_any_order(expander_for, make_index, many, rare):
    titles = [*(f"Winterjacke {n}" for n in range(many)), rare, "Lederjacke"]
    for ordered in (titles, titles[::-1]):
        index = make_index(ordered)
        added = expander_for(index).explain(match("Jacke")).added
        assert {one.term for one in added} == {"Winterjacke", "Regenjacke", "Lederjacke"}


def test_a_word_that_every_description_has_hides_no_title(german, make_index):
    titles = [*(f"Esstisch {n}" for n in range(2100)), "Küchentisch"]
    fields = {"title": {"type": "text"}, "body": {"type": "text"}}
    index = make_index([{"title": title, "body": "Sehr praktisch"} for title in titles], fields)
    expander = Expander(german, client=index.client, index=index.name, fields=list(fields), timeout=30)
    added = expander.explain({"multi_match": {"query": "Tisch", "fields": list(fields)}}).added
    assert {one.term for one in added} == {"Esstisch", "Küchentisch"}


@pytest.mark.parametrize("typed", ["Kuechentisch", "Küchentische"])
def test_a_full_page_in_another_form_needs_both_parts(expander_for, make_index, typed):
    index = make_index([*(f"Küchentisch {n}" for n in range(12)), "Esstisch", "Küchenuhr"])
    assert len(index.scores(expander_for(index).expand(match(typed, "or")))) == 12


def test_a_typo_is_a_repair(expander_for, make_index):
    index = make_index([*(f"Waschmaschine {n}" for n in range(30)), "Trockner"])
    expansion = expander_for(index).explain(match("Waschmaschiene"))
    assert [one.relation for one in expansion.added] == ["repair"]
    assert expansion.corrected.lower() == "waschmaschine"
