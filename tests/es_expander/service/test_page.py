"""`relsim serve` as a process of its own, on a real server and in a real browser."""

import os
import re
import shutil
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import live
import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.service_rig import Forwarder, serving

MARKUP = '<img src=x onerror="document.title=1"><b>'
TITLES = ["red sofa", "red couch", "wool comforter", "blue duvet", f"green zabuton {MARKUP}", "18-volt drill"]
TITLES += ["steel refrigerator", "bathtub mat", "ceiling fan", "trash bin"]
LOG = "query,count\nwool duvet,30\nred sofa,20\nfridge,10\ncieling fan,5\n"
TOKEN = "p" * 16

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("url", live.URLS[:1] or [None], indirect=True)]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def running(url, make_index, server_options, tmp_path_factory):
    """On the packaged model. It starts with a decision on a queued pair, as after a restart."""
    scratch, forwarder = tmp_path_factory.mktemp("service"), Forwarder(url)
    (file := scratch / "decisions.tsv").write_text("reject\tduvet => comforter\n")
    (scratch / "log.csv").write_text(LOG)
    options = [*server_options[2:], "--url", forwarder.url, "--index", make_index(TITLES).name]
    options += ["--field", "title", "--decisions", file, "--queries", scratch / "log.csv"]
    options += ["--operator", "and", "--timeout", 20]
    with (
        (scratch / "stderr").open("w") as log,
        serving(*options, stderr=log, env=os.environ | {"RELSIM_PAGE_TOKEN": TOKEN}) as (address, _),
        httpx.Client(
            base_url=address, headers={"authorization": f"Bearer {TOKEN}"}, timeout=30, trust_env=False
        ) as http,
    ):

        def write(text):
            file.write_text(text)
            count = len(text.splitlines())
            wait_for(lambda: http.get("/page/decisions").json()["total"] == count)

        def rules():
            return [
                " ".join(line.split("\t")[:2]) for line in file.read_text().splitlines() if "rule" not in line
            ]

        wait_for(lambda: http.get("/page/queue").json()["unread"] == 0)
        yield SimpleNamespace(
            url=address,
            http=http,
            file=file,
            write=write,
            rules=rules,
            forwarder=forwarder,
            log=scratch / "stderr",
        )
    forwarder.stop()


@pytest.fixture
def service(running):
    running.write("")
    return running


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.getuid() != 0)


@pytest.fixture
def opened(browser, service):
    """Opens a view on a phone, with a token. A page may raise no error, and load nothing from elsewhere."""
    requests, errors = [], []
    with ExitStack() as stack:

        def open_page(view="search", token=TOKEN):
            page = stack.enter_context(
                browser.new_page(viewport={"width": 340, "height": 700}, has_touch=True)
            )
            page.on("request", lambda request: requests.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(f"{service.url}/#{view}")
            enter(page, "token", token)
            return page

        yield open_page
    assert not errors and all(url.startswith(service.url) for url in requests)


def enter(page, field, text):
    expect(page.locator(f"#{field}")).to_be_focused()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def reach(page, name, key="Tab"):
    """With the keyboard alone."""
    for _ in range(40):
        page.keyboard.press(key)
        if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
            return
    pytest.fail(f"The keyboard does not reach {name!r}.")


def press(page, name, key="Tab"):
    reach(page, name, key)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def held(page, route):
    """Holds back the page's next request to a route, and returns a function that lets it go."""
    waiting = []
    page.route(f"**/page/{route}", lambda request: waiting.append(request), times=1)

    def release():
        while not waiting:
            page.wait_for_timeout(20)
        waiting[0].continue_()

    return release


def add(page, first, verdict, second):
    page.fill("#first", first)
    page.select_option("#verdict", label=verdict)
    page.fill("#second", second)
    page.keyboard.press("Enter")


def test_a_pair_is_seen_rejected_and_restored_by_keyboard(opened, service):
    enter(page := opened(), "text", "red sofa")
    expect(page.locator("#expanded .added")).to_have_text("New: red couch")
    expect(page.locator("#plain li")).to_have_text(["red sofa"])
    expect(page.locator("#added > li")).to_contain_text(["Brings 1 new result"])
    press(page, "Reject: sofa, couch")
    expect(page.locator("#status")).to_contain_text("Saved. “sofa” never finds “couch”.")
    expect(page.locator("#expanded li")).to_have_text(["red sofa"])
    expect(page.locator("#barred")).to_contain_text("“sofa” never finds “couch”.")
    assert service.rules() == ["reject sofa => couch"]
    press(page, "Undo")
    expect(page.locator("#expanded li")).to_have_count(2)
    expect(page.locator("#undo")).to_be_hidden()
    assert service.rules() == []


def test_the_focus_stays_where_it_was_put_during_a_save(opened, service):
    page = opened("queue")
    expect(page.locator("#pairs > li").first).to_contain_text("In 30 searches")
    release = held(page, "decide")
    press(page, "Accept: duvet, comforter")
    expect(page.locator("#status")).to_have_text("Saving…")
    reach(page, "Reject: sofa, couch")
    release()
    expect(page.locator("#pairs > li")).to_have_count(3)
    page.keyboard.press("Enter")
    expect(page.locator("#pairs > li")).to_have_count(2)
    page.keyboard.press("Enter")  # on the row that moved up, where it must do nothing
    press(page, "Decisions", "Shift+Tab")
    expect(page.locator("#decided > li")).to_have_count(2)
    assert service.rules() == ["accept duvet => comforter", "reject sofa => couch"]


def test_a_click_during_a_save_counts_and_a_double_click_counts_once(opened, service):
    page = opened("queue")
    release = held(page, "decide")
    button(page, "Reject: duvet, comforter").tap()
    button(page, "Accept: fridge, refrigerator").click()
    release()
    expect(page.locator("#pairs > li")).to_have_count(2)
    button(page, "Reject: sofa, couch").dblclick(delay=150)
    expect(page.locator("#pairs > li")).to_have_count(1)
    expect(page.locator("#problem")).to_be_hidden()
    assert service.rules() == [
        "reject duvet => comforter",
        "accept fridge => refrigerator",
        "reject sofa => couch",
    ]


def test_the_form_keeps_what_is_typed_and_does_what_it_says(opened, service):
    page = opened("decisions")
    add(page, "sofa", "never find", "Sofas")
    expect(page.locator("#problem")).to_contain_text("two forms of one word")
    expect(page.locator("#second")).to_have_value("Sofas")
    release = held(page, "decide")
    add(page, "fridge", "never find", "refrigerator")
    page.keyboard.insert_text("pil")
    release()
    expect(page.locator("#decided")).to_contain_text("“fridge” never finds “refrigerator”")
    expect(page.locator("#first")).to_have_value("pil")
    expect(page.locator("#problem")).to_be_hidden()
    add(page, "bin", "find, and be found by", "can")
    expect(page.locator("#status")).to_contain_text("“can” finds nothing")
    add(page, "pillow, bolster", "find", "zabuton")
    expect(page.locator("#decided > li")).to_have_count(5)
    assert service.rules()[:2] == ["reject fridge => refrigerator", "accept bin => can"]
    page.goto(f"{service.url}/#search?q=green+pillow")
    expect(page.locator("#expanded li")).to_have_text([f"New: green zabuton {MARKUP}"])
    assert page.locator("img, b").count() == 0


def test_two_people_decide_one_pair(opened, service):
    one, two = opened("decisions"), opened("decisions")
    add(one, "stove", "never find", "range")
    expect(two.locator("#decided")).to_contain_text("“stove” never finds “range”")
    for choice, rule in (("Keep theirs", "reject"), ("Use mine for this pair", "accept")):
        add(two, "stove", "find", "range")
        expect(two.locator("#conflict")).to_contain_text("“stove” never finds “range”. From this page")
        button(two, choice).click()
        expect(two.locator("#status")).to_contain_text("Nothing was changed" if rule == "reject" else "Saved")
        assert service.rules() == [f"{rule} stove => range"]
    one.click("#undo")
    expect(one.locator("#earlier")).to_contain_text("“stove” finds “range”")
    one.keyboard.press("Enter")
    expect(one.locator("#status")).to_have_text("Nothing was changed.")
    assert service.rules() == ["accept stove => range"]
    two.click("#undo")
    expect(two.locator("#status")).to_contain_text("Undone")
    assert service.rules() == ["reject stove => range"]


@pytest.mark.parametrize("token", ["q" * 16, f"“{TOKEN}”"])
def test_a_wrong_token_is_called_so(opened, token):
    expect((page := opened(token=token)).locator("#problem")).to_contain_text("That token is wrong")
    enter(page, "token", TOKEN)
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator("#problem")).to_be_hidden()


def test_many_rules_are_found_paged_and_undone_whole(opened, service):
    lines = [f"accept\tsalt{n}, salad{n}\timport of a.txt\t2026-01-01T00:00:00Z" for n in range(900)]
    own = [
        "cherry tomatoes => tomatoes",
        "faucet, tap, b1, b2, b3, b4, b5, spigot",
        "sal, brine",
        "tomatoes => cherry tomatoes",
    ]
    service.write(
        "\n".join([f"accept\t{rule}\tpage\t2025-01-0{n + 1}T00:00:00Z" for n, rule in enumerate(own)] + lines)
    )
    rows = (page := opened("decisions")).locator("#decided > li")
    expect(rows.first).to_contain_text("salt899")
    button(page, "Next").click()
    expect(page.locator("#decisions-summary")).to_contain_text("21 to 40")
    page.select_option("#origin", label="this page")
    expect(rows).to_have_count(4)
    page.select_option("#origin", label="anywhere")
    for text, first in ((own[0], "“cherry tomatoes” finds"), ("sal", "brine"), ("spigot tap", "faucet")):
        page.fill("#filter", text)
        expect(rows.first).to_contain_text(first)
    rows.first.get_by_role("button").click()
    expect(rows).to_have_count(0)
    assert len(service.rules()) == 903


def test_an_undone_decision_from_before_the_start_is_back_in_the_queue(opened, service):
    service.write("reject\tduvet => comforter\n")
    page = opened("queue")
    expect(page.locator("#pairs > li").first).to_contain_text("“sofa” finds “couch”")
    button(opened("decisions"), "Undo: “duvet” never finds “comforter”.").click()
    expect(page.locator("#pairs > li").first).to_contain_text("“duvet” finds “comforter”")


def test_a_slow_search_shows_that_it_is_busy_and_a_reload_keeps_the_query(opened):
    enter(page := opened(), "text", "red sofa")
    expect(page.locator("#plain li")).to_have_text(["red sofa"])
    release = held(page, "search")
    page.fill("#text", "18v drill")
    page.keyboard.press("Enter")
    expect(page.locator("#busy")).to_be_visible()
    expect(page.locator("#results")).to_be_hidden()
    release()
    page.reload()
    enter(page, "token", TOKEN)
    expect(page.locator("#text")).to_have_value("18v drill")
    expect(page.locator("#added")).to_contain_text("another way to write")


def test_on_a_phone_nothing_is_hidden_small_or_technical(opened):
    page = opened("queue")
    button(page, "Reject: duvet, comforter").tap()
    expect(page.locator("#undo")).to_be_visible()
    for view, last in (
        ("queue", "#pairs li"),
        ("decisions", "#decided li"),
        ("search?q=red+sofa", "#plain li"),
    ):
        page.evaluate(f"location.hash = '#{view}'")
        expect(page.locator(last).first).to_be_visible()
        main, footer = (page.locator(name).bounding_box() for name in ("main", "footer"))
        assert main["y"] + main["height"] <= footer["y"] + 1 < 700
        assert page.evaluate("[main, document.documentElement].every((one) => one.scrollWidth <= innerWidth)")
        for control in page.locator("button, input, select, nav a, summary").filter(visible=True).all():
            assert control.bounding_box()["height"] >= 44
        assert not re.search(r"lexicon|vector|analyzer|Error|\d\.\d\d", page.inner_text("body"))


def test_a_bad_line_is_shown_and_the_last_good_file_stays_in_use(opened, service):
    service.write("accept mat => zabuton\n")
    service.file.write_text("accept mat => zabuton\nacept a, b\n")
    expect(opened().locator("#notice")).to_contain_text("line 2")
    assert "zabuton" in service.http.post("/expand", json={"match": {"title": "mat"}}).text
    assert "last good decisions were kept" in service.log.read_text()


def test_without_the_server_queries_come_back_the_page_says_why_and_no_text_is_logged(opened, service):
    query, page = {"match": {"title": "confidential sofas zzyzx"}}, opened()
    query = {"bool": {"must": query, "filter": {"term": {"sku": "a"}}}}
    service.forwarder.stop()
    try:
        assert service.http.post("/expand", json=query).json() == query
        service.http.post("/score", json={"first": "confidential☃☃", "second": "☃"}).raise_for_status()
        enter(page, "text", "confidential sofa")
        expect(page.locator("#problem")).to_contain_text("The search server does not answer")
        press(page, "Queue", "Shift+Tab")
    finally:
        service.forwarder.start()
    expect(page.locator("#pairs > li")).to_have_count(4)
    expect(page.locator("#problem")).to_be_hidden()
    log = service.log.read_text()
    assert "left unexpanded" in log and "confidential" not in log and "☃" not in log
