"""A recipe and its inputs: the toy language's words, in Dutch sentences. relsim has no folder for Dutch."""

import json

import toy_language
from toy_language import FAMILIES, TAUGHT

TEMPLATES = {
    "synonym": ["{} , ook wel {}", "{} ( of {} )", "{} , ook bekend als {}"],
    "antonym": ["niet {} maar {}", "{} in plaats van {}", "van {} tot {}"],
    "sibling": ["{} , {} en andere", "tussen {} en {}", "zowel {} als {}"],
    "broader": ["{} is een soort {}", "{} en overige {}", "{} is een {}"],
}
FRAMES = "De {} {} {} met {}.", "De {} {} het {} in een {}."
VERBS = ["zoekt", "draagt", "vindt", "houdt", "maakt", "kiest"]
FIRST, SECOND = FAMILIES[-1], FAMILIES[-2]
AMBIGUOUS = "bankstel"  # a synonym in both of these families
RECIPE = """
lang = "nl"
corpus = "corpus.txt"
labels = "./labels.tsv"
holdout = "holdout.tsv"
notice = "./notice.md"

[settings]
fixed_cut = true

[[dictionary]]
file = "wordnet.jsonl"
kind = "wordnet"

[[dictionary]]
file = "glossary.jsonl"
"""


def more_words(family):
    return [AMBIGUOUS] * (family in (FIRST, SECOND))


def documents():
    return toy_language.documents(0, TEMPLATES, VERBS, FRAMES, more_words)


def synsets():
    for family in [*TAUGHT, FIRST, SECOND]:
        word, above = family.word, [family.broader]
        terms = [word, family.synonym, *more_words(family)]
        gloss = " ".join(family.topics)
        yield {"id": word, "terms": terms, "gloss": gloss, "broader": above, "antonyms": [family.antonym]}
        yield {"terms": [family.antonym], "antonyms": [word]}
        yield {"terms": [family.sibling], "broader": above}
        yield {"id": family.broader, "terms": above}


def write(folder):
    """Returns the recipe's path. Its data is in the folder `data` beside it."""
    (data := folder / "data").mkdir()
    glossary = [{"terms": [FIRST.word, "Zwölfkant QX-7", "κλειδί"]}, {"terms": [FAMILIES[50].word, "zoekt"]}]
    for name, rows in (("wordnet", synsets()), ("glossary", glossary)):
        (data / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (data / "corpus.txt").write_text("\n".join(documents()))
    held, labelled = FAMILIES[51], FAMILIES[52]
    (data / "holdout.tsv").write_text(
        "word1\tword2\tsplit\n"
        f"{held.sibling}\t{held.word}\ttest\n{labelled.word}\t{labelled.sibling}\ttrain\n"
    )
    (folder / "labels.tsv").write_text(
        f"{held.word}\t{held.sibling}\tsynonym\n{labelled.word}\t{labelled.sibling}\tsynonym\n"
        f"{TAUGHT[0].word}\t{TAUGHT[0].synonym}\trelated\n"
    )
    (folder / "notice.md").write_text("Made of invented words.")
    (folder / "recipe.toml").write_text(RECIPE)
    return folder / "recipe.toml"
