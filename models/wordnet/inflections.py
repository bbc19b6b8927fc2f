"""English inflections from WordNet, and which of them have a meaning of their own."""

import re
from collections import defaultdict
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

from .database import WordNet

_OWN_SHARE = 0.2
_OWN_SHARE_OF_THING = 0.05
_NOUN_LEAD = 4  # how many times more often a word is a noun than a verb


def derive_inflections(wordnet: WordNet) -> list[tuple[str, str, str]]:
    """Rows of form, base and "fold" or "apart". A word that only looks like a plural is its own base."""
    bases: dict[str, set[tuple[str, str]]] = defaultdict(set)
    irregular = {(form, base) for rows in wordnet.irregular.values() for form, base in rows}
    for pos, rows in wordnet.irregular.items():
        for form, base in rows:
            if form.isalpha() and base.isalpha() and form != base and pos in wordnet.senses.get(base, ()):
                bases[form].add((base, pos))
    for word, senses in wordnet.senses.items():
        if word.isalpha() and len(word) > 1:
            for pos in senses:
                for form in _regular_forms(word, pos):
                    if len(form) > 3 and (form not in STOP_WORDS or wordnet.times_tagged(word, pos) > 50):
                        bases[form].add((word, pos))

    table = {word: (word, "apart") for word in wordnet.senses if word.isalpha() and word.endswith("s")}
    for form, options in bases.items():
        base, pos = max(sorted(options), key=lambda option: (wordnet.times_tagged(*option), len(option[0])))
        apart = _has_own_meaning(wordnet, form, base, pos, is_irregular=(form, base) in irregular)
        table[form] = (base, "apart" if apart else "fold")
    for form, (base, use) in table.items():
        if use == "fold" and table.get(base, ("", ""))[1] == "fold":
            table[form] = table[base]  # "paintings" may be a form of a form, and folding takes one step
    return [(form, base, use) for form, (base, use) in sorted(table.items())]


def _regular_forms(word: str, pos: str) -> Iterator[str]:
    ends_in_y = bool(re.search(r"[^aeiou]y$", word))
    stem = word[:-1] + "i" if ends_in_y else word.removesuffix("e")
    if pos in "nv":
        yield stem + "es" if ends_in_y else word + "es" if re.search(r"([sxz]|[cs]h)$", word) else word + "s"
        if word.endswith(("o", "ch")):
            yield from (word + "es", word + "s")
    if pos == "n" and word.endswith("man"):
        yield word[:-2] + "en"
    # A single short syllable doubles its consonant, and WordNet lists those forms: "hoped" is not from "hop".
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", word):
        return
    if pos == "v":
        yield stem + "ed"
        yield (word if ends_in_y or len(word) < 3 or word.endswith(("ee", "oe", "ye")) else stem) + "ing"
    if pos == "a" and len(re.findall(r"[aeiouy]+", stem)) <= 2:
        yield from (stem + "er", stem + "est")


def _has_own_meaning(wordnet: WordNet, form: str, base: str, pos: str, *, is_irregular: bool) -> bool:
    if form not in wordnet.senses:
        return False
    own, of_base = wordnet.times_tagged(form), wordnet.times_tagged(base, pos)
    if of_base == 0:
        return not is_irregular or own > 0
    if pos == "n" or form.endswith("s"):
        # The taggers often kept a plain plural ("eggs") as it was, so its count alone proves little.
        nouns = wordnet.senses[form].get("n", [])
        names_a_thing = bool(nouns) and wordnet.synsets[nouns[0]].is_artifact
        return own > 0 and own >= (_OWN_SHARE_OF_THING if names_a_thing else 1) * wordnet.times_tagged(
            base, "n"
        )
    if pos in "ar" and "n" in wordnet.senses[form] and not form.endswith("est"):
        return True  # "lighter", "stranger"
    if not form.endswith("ing") and wordnet.times_tagged(form, "nv"):
        return True  # another word that is spelt the same: "ground", "seed"
    is_of_a_noun = wordnet.times_tagged(base, "n") > _NOUN_LEAD * of_base
    if form.endswith("ing") and "n" in wordnet.senses[form] and is_of_a_noun:
        return True  # a trade or a material: "farming", "wiring"
    return own >= _OWN_SHARE * of_base
