"""The forms of English words, from LemmInflect."""

from collections.abc import Sequence

from lemminflect import getAllInflections, getAllInflectionsOOV, getAllLemmas, getInflection

_UNIVERSAL_TAGS = ("NOUN", "VERB", "ADJ", "ADV")  # by `Kind`
_INFLECTED_TAGS = {"NNS": 0, "VBD": 1, "VBN": 1, "VBG": 1, "VBZ": 1, "JJR": 2, "JJS": 2, "RBR": 3, "RBS": 3}
_DEGREES = {"JJR": "more", "RBR": "more", "JJS": "most", "RBS": "most"}


def tag_of(form: str, base: str, tag: str, kinds: Sequence[int]) -> str | None:
    """The tagger's, or else the one that makes this form from the base, in its likeliest part of speech."""
    if tag in _INFLECTED_TAGS:
        return tag
    for kind in kinds if form != base else ():
        forms = getAllInflections(base, _UNIVERSAL_TAGS[kind]) or (
            getAllInflectionsOOV(base, "NOUN") if kind == 0 else {}
        )
        if found := next((own for own in _INFLECTED_TAGS if form in forms.get(own, ())), None):
            return found
    return None


def verb_of(form: str) -> str | None:
    return next((verb for verb in getAllLemmas(form, "VERB").get("VERB", ()) if verb != form), None)


def inflected(substitute: str, tag: str) -> str:
    words, universal = substitute.split(" "), _UNIVERSAL_TAGS[_INFLECTED_TAGS[tag]]
    # "gave up", "boards of directors" and "heart attacks"
    place = 0 if universal == "VERB" else words.index("of") - 1 if "of" in words[1:] else -1
    word, lemmas = words[place], getAllLemmas(words[place])
    if not word.islower() or (lemmas and universal not in lemmas):
        return substitute
    lemma = word if word in lemmas.get(universal, (word,)) else lemmas[universal][0]
    if forms := getInflection(lemma, tag, inflect_oov=tag not in _DEGREES):
        words[place] = forms[0] if tag != "NNS" else next((one for one in forms if one != lemma), lemma)
        return " ".join(words)
    return f"{_DEGREES[tag]} {substitute}" if tag in _DEGREES else substitute
