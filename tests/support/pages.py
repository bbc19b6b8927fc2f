"""Pages for the sources' tests, and a SearXNG stand-in that serves them."""

import random
import re
from urllib.parse import parse_qs, urlsplit

import requests

PAGES = [
    "The ostrich, a large flightless bird, lives in Africa. An ostrich can run.",
    "A bird such as the ostrich did not fly.\nOne ostrich, 2 emus and an ostrich egg.",
    "The ostrich is the one that most people would call a bird.",
    "Here is an ostrich. Bird watchers like it.",
    "A heart attack, also known as myocardial infarction, is no heart of an attack.",
    "The ostrich, a large flightless bird, lives in Africa.",
    "Nothing of note.",
]
WORDS = ["zab", "zeb", "zib", "zob", "zub", "or", "not", "the", "7"]
_draw = random.Random(0)
JUMBLE = [
    " ".join(_draw.choice(WORDS) + _draw.choice(["", "", "", "", " ;"]) for _ in range(_draw.randint(3, 12)))
    for _ in range(30)
]


def searxng(request):
    """As SearXNG's search API documents it, two results to a page."""
    parameters = {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}
    assert urlsplit(request.path).path == "/search" and parameters["format"] == "json"
    phrases = re.findall(r'"([^"]*)"', parameters["q"].lower())
    results = [
        {"url": f"https://example.org/{n}", "title": "", "content": page.replace("ostrich", "<b>ostrich</b>")}
        for n, page in enumerate(PAGES)
        if all(phrase in page.lower() for phrase in phrases)
    ]
    start = 2 * (int(parameters["pageno"]) - 1)
    return 200, {"query": parameters["q"], "results": results[start : start + 2], "unresponsive_engines": []}


def fill_wiki(url):
    for number, page in enumerate(PAGES):
        text = page.replace("Africa", "[[Africa (continent)|Africa]]").replace(
            "large", "''large''<ref>A bird.</ref>"
        )
        edit = {"action": "edit", "title": f"Page {number}", "text": text, "token": "+\\", "format": "json"}
        assert requests.post(url, edit, timeout=60).json()["edit"]["result"] == "Success"
