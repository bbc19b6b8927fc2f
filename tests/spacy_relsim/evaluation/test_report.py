import os
import shutil

import pytest
from deciding import decided
from playwright.sync_api import sync_playwright
from toy_language import UNTAUGHT

from spacy_relsim import Decision

MARKUP = '</script><img src=x onerror="document.title=1"><b>bold'


@pytest.fixture
def browser_page():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.getuid() != 0)
        yield browser.new_page()
        browser.close()


def test_the_page_is_searchable_and_self_contained_and_markup_stays_text(relsim, toy, tmp_path, browser_page):
    word, synonym, antonym, sibling = UNTAUGHT[0][:4]
    decided(toy, [Decision(MARKUP, sibling, True)]).to_disk(tmp_path / "model")
    ratings = tmp_path / "<i>ratings.tsv"
    ratings.write_text(
        f"{word}\t{synonym}\t9\n{word}\t{antonym}\t1\n{word}\t{sibling}\t3\n{sibling}\t{MARKUP}\t8"
    )
    options = ["--model", tmp_path / "model", "--ratings", ratings, "--output", tmp_path / "page.html"]
    assert relsim("report", *options).exit_code == 0
    requests, errors, page = [], [], browser_page
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "page.html").as_uri())

    assert (len(requests), errors) == (1, [])
    assert page.locator("svg").count() == 3 and page.locator("polyline").count() == 2
    opposites = page.locator("section", has_text="antonym").inner_text()
    assert "X rather than Y" in opposites and "also" not in opposites
    page.fill("#search", word.upper())
    assert page.locator("#rows tr").count() == 1 and synonym in page.inner_text("#rows")
    page.fill("#search", "bold")
    assert MARKUP in page.inner_text("#rows") and page.locator("img, b, i").count() == 0
