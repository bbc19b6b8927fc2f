"""`relsim serve` as a process of its own, on a real server and in a real browser."""

import os
import shutil
import time
from types import SimpleNamespace

import httpx
import live
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.service_rig import Forwarder, serving
from spacy_relsim import Decision, OneWay, load
from spacy_relsim.api import review_folder

MARKUP = '<img src=x onerror="document.title=1"><b>'
TITLES = ["red sofa", "red couch", "wool carpet", "blue rug", f"green zabuton {MARKUP}"]
TOKEN = "p" * 16

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("url", live.URLS[:1] or [None], indirect=True)]


@pytest.fixture(scope="module")
def service(url, make_index, server_options, english, tmp_path_factory):
    scratch, forwarder = tmp_path_factory.mktemp("service"), Forwarder(url)
    english.to_disk(folder := scratch / "model")
    (scratch / "log.csv").write_text("query,count\nred sofa,2\nwool rug,30\n")
    options = [
        *server_options[2:],
        "--url",
        forwarder.url,
        "--index",
        make_index(TITLES).name,
        "--field",
        "title",
    ]
    options += ["--model", folder, "--queries", scratch / "log.csv", "--operator", "and", "--timeout", 20]
    with (
        (scratch / "stderr").open("w") as log,
        serving(*options, stderr=log, env=os.environ | {"RELSIM_PAGE_TOKEN": TOKEN}) as (address, _),
        httpx.Client(base_url=address, timeout=30, trust_env=False) as http,
    ):
        yield SimpleNamespace(
            url=address, http=http, folder=folder, forwarder=forwarder, log=scratch / "stderr"
        )
    forwarder.stop()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.getuid() != 0)


@pytest.fixture
def page(browser, service):
    """Narrow, and opened with the token. It may raise no error, and load nothing from elsewhere."""
    page, requests, errors = browser.new_page(viewport={"width": 340, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(service.url)
    enter(page, "token", TOKEN)
    yield page
    page.close()
    assert not errors and all(url.startswith(service.url) for url in requests)


def enter(page, field, text):
    expect(page.locator(f"#{field}")).to_be_focused()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def press(page, name, key="Tab"):
    """Reaches a control with the keyboard alone, and uses it."""
    for _ in range(30):
        page.keyboard.press(key)
        if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
            return page.keyboard.press("Enter")
    pytest.fail(f"The keyboard does not reach {name!r}.")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_pair_is_seen_rejected_and_restored_by_keyboard(page, service):
    enter(page, "text", "red sofa")
    expect(page.locator("#expanded .added")).to_have_text("New: red couch")
    expect(page.locator("#plain li")).to_have_text(["red sofa"])
    expect(page.locator("#added > li")).to_contain_text(["Brings 1 new hit"])
    assert fits(page)
    press(page, "Reject: sofa, couch")
    expect(page.locator("#status")).to_contain_text("never find each other")
    expect(page.locator("#expanded li")).to_have_text(["red sofa"])
    assert load(service.folder).decisions == [Decision("sofa", "couch", False)]
    expect(page.locator("#undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#expanded li")).to_have_count(2)
    assert load(service.folder).decisions == []


def test_the_queue_leads_with_the_most_searched_pair_and_drops_what_is_decided(page, service):
    expect(page.locator("#text")).to_be_focused()
    press(page, "Queue", "Shift+Tab")
    first = page.locator("#pairs > li").first
    for text in ("rug → carpet", "In 30 searches", "wool carpet"):
        expect(first).to_contain_text(text)
    assert fits(page)
    press(page, "Accept one way: rug, carpet")
    expect(first).to_contain_text("sofa → couch")
    (decision,) = load(service.folder).decisions
    assert decision == OneWay("rug", "carpet", True) and decision.is_one_way
    assert "rug" not in service.http.post("/expand", json={"match": {"title": "carpet"}}).text


def test_a_pair_is_added_for_a_query_without_hits(page):
    enter(page, "text", "green pillow")
    expect(page.locator("#expanded")).to_contain_text("add a pair")
    press(page, "Decisions")
    page.fill("#first", "pillow")
    page.locator("#second").focus()
    enter(page, "second", "zabuton")
    expect(page.locator("#decided")).to_contain_text("“pillow” and “zabuton” find each other")
    assert fits(page)
    press(page, "Search", "Shift+Tab")
    expect(page.locator("#expanded li")).to_have_text([f"New: green zabuton {MARKUP}"])
    assert page.locator("img, b").count() == 0 and fits(page)


def test_a_model_saved_by_another_process_is_taken_up_and_a_broken_one_is_not(service):
    def finds_zabuton():
        return (
            "zabuton"
            in service.http.post("/expand", json={"match": {"title": "mat"}}).raise_for_status().text
        )

    def wait_for(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline

    assert not finds_zabuton()
    review_folder(service.folder, [Decision("mat", "zabuton", True)])
    wait_for(finds_zabuton)
    manifest = service.folder / "model.json"
    whole = manifest.read_text()
    manifest.write_text("{")
    wait_for(lambda: finds_zabuton() and "was kept" in service.log.read_text())
    manifest.write_text(whole)


def test_without_the_server_queries_come_back_the_page_says_why_and_no_text_is_logged(page, service):
    query = {"match": {"title": "confidential sofa"}}
    service.forwarder.stop()
    try:
        decision = {"first": "car", "second": "van", "verdict": "reject"}  # which empties the caches
        headers = {"authorization": f"Bearer {TOKEN}"}
        service.http.post("/page/decide", json=decision, headers=headers).raise_for_status()
        assert service.http.post("/expand", json=query).json() == query
        service.http.post("/score", json={"first": "confidential☃☃", "second": "☃"}).raise_for_status()
        enter(page, "text", "confidential sofa")
        expect(page.locator("#problem")).to_contain_text("that the server runs")
    finally:
        service.forwarder.start()
    log = service.log.read_text()
    assert "left unexpanded" in log and "confidential" not in log and "☃" not in log
