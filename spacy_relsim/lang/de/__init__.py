"""German."""

from collections.abc import Sequence
from types import MappingProxyType

import regex

from ..rules import Language, word_set

_PERSON = "(?:er|[ae]nt|ist|or|eur|[aä]r|at|ekt|graf|graph|nom|wirt|chef|freund)"
_WITH_E = "(?:kund|kolleg|expert|[lg]og|bot|zeug|erb|genoss|hilf|pat|gatt|lots|matros|gesell|hirt)"
_WITH_UMLAUT = {"ärzt": "arzt", "köch": "koch", "bäuer": "bauer", "wält": "walt", "beamt": "beamter"}
_IRREGULAR = regex.compile(rf"(?:({'|'.join(_WITH_UMLAUT)})|{_WITH_E})$", regex.IGNORECASE)
_FEMININE = regex.compile(rf"(?<={_PERSON}|{_WITH_E}|{'|'.join(_WITH_UMLAUT)})in(?:nen)?$")
_FOR_ANY_GENDER = (
    rf"(?<!en)(?:(?:/-?|[*:_·])in(?:nen)?\b|\(-?in(?:nen)?\)|Innen\b)|(?<={_PERSON})In\b"
    r"|(?<=e)(?:(?:/-?|[*:])[rn]\b|\([rn]\))|(?<=mann)/-frau\b| ?\([mw]/[mwd](?:/[dwx])?\)"
)
# What stemmers take off a word, and the letters that they, plurals and keyboards alter.
_DERIVED = regex.compile(
    r"(?<=\w{3})(?:erei|ung|heit|keit|lich|isch|ig|ik|iker|ern|e?st|e[mnrs]?|n|(?<!s)s)$"
)
_ALTERED = regex.compile("[aouäöü]e?|ss|ß")
_ALTERNATIVES = {own: f"[{pair}]e?" for pair in ("aä", "oö", "uü") for own in pair} | dict.fromkeys(
    "sß", "(ss?|ß)"
)


class Rules(Language):
    articles = word_set("der die das des dem den ein eine einer eines einem einen")
    inner_words = articles | {
        stem + ending
        for stem in ("mein", "dein", "sein", "ihr", "unser", "dies", "jed")
        for ending in ("", "e", "en", "em", "er", "es")
    }
    conjunctions = word_set("und oder")
    alternatives = word_set("oder bzw.")
    prepositions = word_set("für mit ohne von vom aus zum zur im in")
    exclusions = word_set("nicht ohne außer kein keine keinen keinem keiner keines")
    negations = exclusions - {"außer"} | {"nie", "niemals"}
    pattern_negations = ("nicht", "kein", "keine")
    ampersand = "und"
    numbers = (
        *("null", "eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn"),
        *("elf", "zwölf"),
    )

    # Without "er", which makes another word: "Metallbau", "Metallbauer".
    endings = (("s", ""), ("n", ""), ("es", ""), ("en", ""), ("e", ""), ("innen", "in"))
    form_endings = ("en", "er", "es", "e", "n", "s")
    gendered = regex.compile(rf"(?<!\p{{L}})(\p{{L}}{{3,60}}?)(?:{_FOR_ANY_GENDER})")

    capitalises_nouns = True
    linking_endings = (
        *(("", ""), ("s", ""), ("n", ""), ("en", ""), ("es", ""), ("ns", "")),
        *(("", "e"), ("s", "e"), ("", "en"), ("", "n"), ("e", "en")),
    )
    linking_words = (articles | prepositions) - exclusions
    suffixes = word_set(
        "schaft heit keit ei rei chen lein ling ung in innen nis tum ion tion ist ent ant ator "
        "bar los haft sam lich isch end ende weise mal"
    )

    vowels = frozenset("aeiouyäöü")
    spelt_without_accents = MappingProxyType({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
    confused_letters = "qwertzuiopü asdfghjklöä yxcvbnm aäe oö uüy sß yz fvw dt bp gk ck"
    decimal_mark, thousands_mark = ",", "."
    units = """mm millimeter | cm zentimeter | m meter | km kilometer | zoll | qm m² m2 quadratmeter
    | l liter ltr | ml milliliter | kg kilo kilogramm | g gramm gr | mg milligramm | t tonne tonnen
    | v volt | w watt | kw kilowatt | a ampere | ah | mah | hz hertz | ps | bar | lm lumen
    | gb gigabyte | tb terabyte | mb megabyte | stk stück st | tlg teilig | std stunde stunden"""
    unit_signs = MappingProxyType({'"': "zoll"})

    negating_prefixes = ("un", "nicht", "nicht ")
    opposed_prefixes = (("über", "unter"), ("ein", "aus"), ("hyper", "hypo"), ("makro", "mikro"))

    splits_by_shape = True
    tagger = "de_core_news_sm"

    def generic(self, word: str) -> str:
        """ "ärztin" gives "arzt"."""
        stem = _FEMININE.sub("", word)
        return word if stem == word else self.masculine(stem)

    def names_a_doer(self, key: str) -> bool:
        return bool(_FEMININE.search(f"{key.removesuffix('e')}in")) or key.endswith(("mann", "frau", "kraft"))

    def masculine(self, stem: str) -> str:
        word = _IRREGULAR.sub(lambda own: _WITH_UMLAUT[own[1].lower()] if own[1] else f"{own[0]}e", stem)
        return word.capitalize() if stem[:1].isupper() else word

    def root(self, key: str) -> str:
        return _DERIVED.sub("", key)

    def pattern_of(self, key: str) -> str:
        root = self.root(key)
        rest = "".join(f"({letter}" for letter in key[len(root) :]) + ")?" * (len(key) - len(root))
        letters = _ALTERED.sub(lambda own: _ALTERNATIVES[own[0][0]], root)
        return f"{letters}{rest}(e[mnrs]?|ern|n|s)?([:_·]?in(n(en?)?)?)?"

    def part_of_speech(self, term: str) -> str:
        last = term.rpartition(" ")[2]
        return "noun" if not last.islower() else "verb" if last.endswith(("en", "ern", "eln")) else "adj"

    def inflected(self, terms: list[str], form: str, base: str, tag: str, kinds: Sequence[int]) -> list[str]:
        from .inflect import inflected

        return inflected(terms, form, base, kinds[0])
