import os
import socket
import sys
from threading import Event
from urllib.parse import parse_qs, urlsplit

import pytest
from stand_in import standing_in

from spacy_relsim import RelsimError
from spacy_relsim.sources import web_api as web
from spacy_relsim.sources import web_cache
from spacy_relsim.sources.mediawiki import MediaWikiSource
from spacy_relsim.sources.protocol import UnsupportedError
from spacy_relsim.sources.searxng import SearxngSource

HITS = 200, {"query": {"searchinfo": {"totalhits": 7}}}
WARNING = {"search": {"warnings": "The search timed out, only partial results are available."}}
TIMED_OUT = 200, {"warnings": WARNING, "query": {"searchinfo": {"totalhits": 2}}}
BACKEND_ERROR = 200, {"error": {"code": "cirrussearch-backend-error", "info": "Try again later."}}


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
        ("mediawiki", (429, {}), "RELSIM_CONTACT"),
        ("mediawiki", TIMED_OUT, "timed out"),
        ("mediawiki", BACKEND_ERROR, "backend-error"),
        ("searxng", (429, {}), "limiter"),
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


def test_a_passing_failure_of_a_wiki_is_retried_and_only_the_answer_is_kept():
    replies = [TIMED_OUT, BACKEND_ERROR, HITS]
    with standing_in(lambda request: replies.pop(0)) as url:
        assert [MediaWikiSource(url).page_counts([("a",)]) for _ in range(2)] == [[7], [7]]


@pytest.mark.parametrize(
    ("host", "contact", "seconds"),
    [("en.wikipedia.org", "", 6), ("en.wikipedia.org", "me@example.org", 1), ("notwikipedia.org", "", 1)],
)
def test_wikimedias_limit_is_kept(monkeypatch, waits, host, contact, seconds):
    monkeypatch.setenv("RELSIM_CONTACT", contact)
    monkeypatch.setattr(web.time, "monotonic", lambda: 0)
    get = web.requests.Session.get
    with standing_in(lambda request: HITS) as url:
        monkeypatch.setattr(web.requests.Session, "get", lambda self, _, **options: get(self, url, **options))
        MediaWikiSource(f"https://{host}/w/api.php").page_counts([("a",), ("b",)])
    assert waits == [0, pytest.approx(seconds)]


def test_a_wiki_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mwparserfromhell", None)
    with pytest.raises(RelsimError, match=r"spacy-relsim\[mediawiki\]"):
        MediaWikiSource("http://127.0.0.1/api.php")


def searxng_that_loses(engine):
    def answer(request):
        if "Accept-Language" not in request.headers:
            return 429, {}
        query = parse_qs(urlsplit(request.path).query)
        if (query["q"], query["pageno"]) == (['"sofa"'], ["1"]):
            return 200, {"results": [{"url": "a", "content": "A sofa.", "engines": ["bing"]}]}
        return 200, {"results": [], "unresponsive_engines": [[engine, "Suspended: CAPTCHA"]]}

    return standing_in(answer)


def test_an_empty_page_is_the_end_while_an_engine_still_answers():
    with searxng_that_loses("google") as url:
        source = SearxngSource(url)
        assert (source.term_snippets("sofa", 9), source.term_snippets("qzx", 9)) == (["A sofa."], [])
    with searxng_that_loses("bing") as url, pytest.raises(RelsimError, match="bing: Suspended"):
        SearxngSource(url).term_snippets("sofa", 9)


@pytest.mark.parametrize("term", ["C++", "C#", ".NET", "AT&T", "wi-fi", "हिन्दी", "می\u200cروم", "cafe\u0301"])
def test_a_term_is_searched_as_typed(term):
    assert web.quoted(term) == f'"{term}"'


def test_a_term_is_never_an_operator():
    assert web.quoted('a" -b !!g :fr <3 insource:c* \\') == '"a b g fr 3 insource c"'
    with pytest.raises(RelsimError, match="no letter or digit"):
        web.quoted("#.")


def test_the_cache_drops_its_expired_and_oldest_replies_and_no_other_file(monkeypatch, tmp_path):
    monkeypatch.setattr(web_cache, "MAX_BYTES", 100_000)
    cache = web_cache.WebCache()
    cache.put("expired", "reply")
    (tmp_path / "mine.json").write_text("{}")
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    web_cache.WebCache().put("fresh", "reply")
    assert len(list(tmp_path.iterdir())) == 2
    for number in range(60):
        cache.put(number, "x" * 5000)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 100_000
    assert cache.get(59) and cache.get(0) is None and (tmp_path / "mine.json").exists()


def test_a_source_works_without_a_writable_cache(tmp_path, caplog):
    (tmp_path / "file").touch()
    with standing_in(lambda request: HITS) as url:
        assert MediaWikiSource(url, cache=tmp_path / "file" / "cache").page_counts([("a",), ("b",)]) == [7, 7]
    assert caplog.text.count("RELSIM_CACHE") == 1


@pytest.mark.parametrize("source", [[], ["--source", "my-index"]])
def test_a_rate_needs_a_web_source(relsim, source):
    result = relsim("score", "a", "b", "--rate", 1, *source)
    assert result.exit_code == 1 and "--rate is for" in result.stderr
