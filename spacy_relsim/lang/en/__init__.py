"""English."""

from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType

from ..rules import Language, word_set


class Rules(Language):
    articles = word_set("a an the")
    inner_words = articles | word_set(
        "this that these those my your his her its our their "
        "me you him it us them some any another each every"
    )
    conjunctions = word_set("and or")
    alternatives = word_set("or")
    prepositions = word_set("for with without from by on to")
    negations = word_set("no not non never without nor cannot")
    pattern_negations = ("not",)
    exclusions = word_set("no not non without except excluding")
    analyzer_stop_words = word_set(
        "a an and are as at be but by for if in into is it no not of on or such that the their then there "
        "these they this to was will with"
    )
    ampersand, genitive = "and", "of"
    numbers = (
        *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
        *(
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
            "eighteen",
            "nineteen",
            "twenty",
        ),
    )

    possessive = "'s"
    clitics = ("'s", "n't")
    plural = "s"
    endings = (
        *(("s", ""), ("es", ""), ("ies", "y"), ("ed", "e")),
        *(("ed", ""), ("ing", "e"), ("ing", ""), ("ae", "a")),
    )
    form_endings = ("s", "ed", "ing", "er", "est")
    slipped_endings = (("d", "ed"), ("ng", "ing"))

    thousands_mark = ","
    vowels = frozenset("aeiouy")
    confused_letters = "qwertyuiop asdfghjkl zxcvbnm cs ck sz gj dt bp fv"
    units = """in inch inches | ft foot feet | yd yard yards
    | mm millimeter millimetre | cm centimeter centimetre
    | m meter metre meters metres | km kilometer kilometre | gal gallon gallons | qt quart quarts
    | oz ounce ounces | l liter litre liters litres | ml milliliter millilitre | lb lbs pound pounds
    | kg kilogram kilo | g gram grams | mg milligram | v volt volts | w watt watts | kw kilowatt | ah | mah
    | amp amps ampere | hp horsepower | hz hertz | ga gauge | gb gigabyte | tb terabyte | mb megabyte
    | pk pack | pc pcs piece pieces | hr hour hours | sq | cu cubic | btu | psi | cfm | rpm | gpm | cc | ton
    | mil"""
    unit_signs = MappingProxyType({"'": "foot", '"': "inch"})

    negating_prefixes = ("un", "non", "non ")
    doubtful_prefixes = ("in", "im", "il", "ir", "dis", "anti", "anti ")
    negative_glosses = ("not ", "lack", "without", "absence", "oppos")
    opposed_prefixes = (
        *(("hyper", "hypo"), ("over", "under"), ("pre", "post"), ("macro", "micro")),
        *(("tachy", "brady"), ("endo", "exo"), ("up", "down")),
    )

    splits_by_shape = True
    tagger = "en_core_web_sm"
    ratings = "miller-charles.tsv"

    def is_mark(self, key: str) -> bool:
        return key.endswith("n't") or super().is_mark(key)

    def is_plural(self, key: str) -> bool:
        return key.endswith("s") and not key.endswith("ss")

    def stems(self, key: str) -> Iterator[str]:
        return iter(()) if key.endswith("ss") else super().stems(key)

    def singulars(self, key: str) -> Iterable[str]:
        return () if key.endswith(("is", "us", "ics")) else super().singulars(key)

    def loose_stems(self, key: str) -> Iterator[str]:
        for stem in self.stems(key):
            yield from (stem, stem[:-1]) if stem[-1] == stem[-2] else (stem,)  # "topped"

    def inflected(self, terms: list[str], form: str, base: str, tag: str, kinds: Sequence[int]) -> list[str]:
        from .inflect import inflected, tag_of  # its library takes a while to import

        own = tag_of(form, base, tag, kinds)
        return [inflected(term, own) for term in terms] if own else terms

    def verb_of(self, form: str) -> str | None:
        from .inflect import verb_of

        return verb_of(form)
