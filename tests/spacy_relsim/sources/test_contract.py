"""One contract for every source, on the same pages."""

import os
from itertools import combinations

import live
import pages
import pytest
from stand_in import standing_in

from es_expander.backend.connecting import connect
from es_expander.source import IndexSource
from spacy_relsim.sources.local import write_index
from spacy_relsim.sources.mediawiki import MediaWikiSource
from spacy_relsim.sources.protocol import UnsupportedError
from spacy_relsim.sources.searxng import SearxngSource
from spacy_relsim.sources.text_index import TextSource
from spacy_relsim.work import working


@pytest.fixture(scope="module", params=["local", "mediawiki", "searxng", *live.URLS])
def source(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    if request.param == "local":
        with working(1) as work:
            yield write_index(pages.PAGES, folder, "en", work)
    elif request.param == "searxng":
        with standing_in(pages.searxng) as url:
            yield SearxngSource(url, rate=1000, cache=folder)
    elif request.param == "mediawiki":
        if not (url := os.environ.get("RELSIM_TEST_WIKI")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("RELSIM_TEST_WIKI names no wiki")
        pages.fill_wiki(url)
        yield MediaWikiSource(url, rate=1000, cache=folder)
    else:
        server = connect(request.param, live.ca_file(request.param))
        index = live.Index(server, [{"body": page} for page in pages.PAGES], shards=2)
        yield IndexSource(server.client, index.name, ["body"])
        server.ask("indices.delete", index=index.name)


def test_page_counts_are_exact_or_refused(source):
    queries = [("Ostrich",), ("ostrich", "bird"), ("heart attack",), ("attack heart",), ("qzx", "bird")]
    if isinstance(source, SearxngSource):
        with pytest.raises(UnsupportedError, match="no page counts"):
            source.page_counts(queries)
    else:
        assert (source.page_total(), source.page_counts(queries)) == (7, [5, 5, 1, 0, 0])


def test_term_frequencies_are_exact_or_refused(source):
    if isinstance(source, SearxngSource):
        with pytest.raises(UnsupportedError):
            source.term_frequencies("ostrich", "heart", 10)
    else:
        expected = [(0, 2), (1, 0), (1, 0), (1, 0), (2, 0), (3, 0)]
        assert sorted(source.term_frequencies("ostrich", "heart", 10)) == expected


def test_snippets_of_a_pair_are_distinct_and_stay_in_the_window_and_the_sentence(source):
    birds, attacks, none = source.pair_snippets(
        [("ostrich", "bird"), ("myocardial infarction", "heart attack"), ("ostrich", "qzx")], 5, 100
    )
    assert sorted(snippet[:4] for snippet in birds) == [
        (("a",), ("such", "as", "the"), ("did", "not"), True),
        (("the",), (",", "a", "large", "flightless"), (",", "lives"), False),
    ]
    assert [snippet[:4] for snippet in attacks] == [(("a",), (",", "also", "known", "as"), (",", "is"), True)]
    assert none == [] and "A bird such as the ostrich did not fly." in [snippet.text for snippet in birds]
    assert len(source.pair_snippets([("ostrich", "bird")], 3, 100)[0]) == 1


def test_snippets_of_a_term_are_plain_text(source):
    found = source.term_snippets("ostrich", 100)
    assert len(found) == 5 and all("ostrich" in text and not set("<[") & set(text) for text in found)
    assert len(source.term_snippets("ostrich", 3)) == 3 and source.term_snippets("qzx", 3) == []


def test_a_term_is_never_query_syntax(source):
    assert source.term_snippets('qzx" OR "ostrich', 10) == source.term_snippets("ostrich -qzx*", 10) == []


def test_local_and_live_agree_on_random_pages(make_index):
    index = make_index([{"body": page} for page in pages.JUMBLE], shards=3)
    sources = (
        TextSource.of(pages.JUMBLE, inflected=False),
        IndexSource(index.client, index.name, "body", inflected=False),
    )
    pairs = list(combinations(pages.WORDS[:5], 2))
    counts, snippets, frequencies = zip(
        *(
            (
                source.page_counts(pairs),
                list(map(sorted, ([one[:4] for one in own] for own in source.pair_snippets(pairs, 4, 1000)))),
                [sorted(source.term_frequencies(*pair, 1000)) for pair in pairs],
            )
            for source in sources
        ),
        strict=True,
    )
    assert all(local == remote and all(local) for local, remote in (counts, snippets, frequencies))
