import socket
from threading import Event

import pytest
from stand_in import standing_in

from spacy_relsim import RelsimError
from spacy_relsim.sources import web
from spacy_relsim.sources.mediawiki import MediaWikiSource
from spacy_relsim.sources.protocol import UnsupportedError
from spacy_relsim.sources.searxng import SearxngSource

HITS = 200, {"query": {"searchinfo": {"totalhits": 7}}}


@pytest.fixture(autouse=True)
def waits(monkeypatch, tmp_path):
    monkeypatch.setenv("RELSIM_CACHE", str(tmp_path))
    asked = []
    monkeypatch.setattr(web.time, "sleep", asked.append)
    return asked


def test_it_waits_as_told_names_itself_and_resumes_from_its_cache(waits):
    replies = [(429, {}, {"Retry-After": "40"}), (200, {"error": {"code": "maxlag"}}), HITS, (500, {}), HITS]
    agents = []
    with standing_in(lambda request: agents.append(request.headers["User-Agent"]) or replies.pop(0)) as url:
        with pytest.raises(RelsimError, match="answered 500"):
            MediaWikiSource(url).page_counts([("a",), ("b",)])
        assert MediaWikiSource(url).page_counts([("a",), ("b",)]) == [7, 7]
    assert not replies and 30 < waits[1] <= 40 and all(agent.startswith("spacy-relsim/") for agent in agents)


def test_requests_are_paced(waits):
    with standing_in(lambda request: HITS) as url:
        MediaWikiSource(url, rate=0.01).page_counts([("a",), ("b",)])
    assert waits[0] == 0 and 90 < waits[1] <= 100


@pytest.mark.parametrize(
    ("kind", "reply", "message"),
    [
        ("mediawiki", (429, {}), "throttling"),
        ("mediawiki", (503, {}, {"Retry-After": "86400"}), "throttling"),
        (
            "mediawiki",
            (200, {"error": {"code": "search-text-disabled", "info": "No."}}),
            "refused the search",
        ),
        ("mediawiki", (200, {"hello": 1}), "did not answer as"),
        ("mediawiki", (301, {}, {"Location": "/elsewhere"}), "has moved"),
        (
            "searxng",
            (200, {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}),
            "google: CAPTCHA",
        ),
        ("searxng", (403, {}), "search.formats"),
    ],
)
def test_a_failing_source_is_an_error_and_never_a_score(relsim, tmp_path, kind, reply, message):
    with standing_in(lambda request: reply) as url:
        result = relsim("score", "a", "b", "--measure", "codc", "--source", f"{kind}+{url}")
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_an_unreachable_or_silent_source():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RelsimError, match="Cannot reach"):
            SearxngSource(f"http://127.0.0.1:{deaf.getsockname()[1]}").term_snippets("a", 1)
    with (
        standing_in(lambda request: Event().wait(0.1) or HITS) as url,
        pytest.raises(RelsimError, match="no answer"),
    ):
        MediaWikiSource(url, timeout=0.01).page_counts([("a",)])


def test_a_wiki_without_counts_says_so():
    with (
        standing_in(lambda request: (200, {"query": {"search": []}})) as url,
        pytest.raises(UnsupportedError),
    ):
        MediaWikiSource(url).page_counts([("a",)])
