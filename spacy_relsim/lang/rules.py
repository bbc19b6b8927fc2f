"""What relsim asks of a language, with neutral answers. A language's folder overrides those it can better."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import dropwhile, islice, product, takewhile
from pathlib import Path

import regex

from .normalise import EDGE_MARKS, clean, split_words, without_accents
from .words import Word, find_words, lowered

# In offensive.tsv: a phrase that holds the term is so too; it is not; even a word that holds it is.
ANYWHERE, ALONE, INSIDE = "*anywhere", "*alone", "*inside"
_MIN_STEM = 3
_MAX_NAME_WORDS = 4
_MARK = re.compile(r"[\d.,/]+|\W|[a-z]|x{0,2}(?:ix|iv|v?i{0,3})")
_LETTERS = re.compile(r"[^\W\d_]+(?:[:_·][^\W\d_]+)?")
_SYMBOLS = "mm|cm|m|km|l|ml|kg|g|mg|v|w|kw|ah|mah|hz|gb|tb|mb"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Language:
    # Words, in lower case.
    articles: frozenset[str] = frozenset()
    inner_words: frozenset[str] = frozenset()  # that people put inside a phrase: "close my account"
    conjunctions: frozenset[str] = frozenset()
    alternatives: frozenset[str] = frozenset()  # the conjunctions that offer a choice
    prepositions: frozenset[str] = frozenset()  # after which a query no longer names the thing sought
    negations: frozenset[str] = frozenset()  # two phrases that differ in one are not the same
    pattern_negations: tuple[str, ...] = ()  # which a pattern never skips
    exclusions: frozenset[str] = frozenset()  # a query does not want the word after one
    analyzer_stop_words: frozenset[str] = frozenset()  # that search servers drop; by default, spaCy's
    ampersand = ""  # the word that "&" stands for
    genitive = ""  # that a comma stands for in "director, research"
    numbers: tuple[str, ...] = ()  # from zero up
    # Endings.
    possessive = ""  # a word of its own to the tokenizer
    clitics: tuple[str, ...] = ()  # tokens that are written without a space before them
    plural = ""  # of unlisted words and acronyms
    endings: tuple[tuple[str, str], ...] = ()  # of regular forms, each with that of its base
    form_endings: tuple[str, ...] = ()  # by which a synonym takes the typed word's form
    slipped_endings: tuple[tuple[str, str], ...] = ()  # as mistyped, and as meant
    gendered: regex.Pattern[str] | None = None  # a word for any gender; its group is the stem
    # Compounds that are written as one word. The folder's compounds.json weighs their splits.
    linking_endings: tuple[tuple[str, str], ...] = ()  # of a first part, each with that of its base
    linking_words: frozenset[str] = frozenset()  # that stand between the parts when they are turned round
    suffixes: frozenset[str] = frozenset()  # that look like a last part
    # Typing.
    capitalises_nouns = False
    spelt_without_accents: Mapping[str, str] = {}  # the letters whose accent tells words apart
    decimal_mark = "."
    thousands_mark = ""
    vowels = frozenset("aeiou")
    confused_letters = ""  # runs of keys that lie side by side, or of letters that sound alike
    units = _SYMBOLS  # the names of each, with "|" between two units
    unit_signs: Mapping[str, str] = {}
    # Dictionaries.
    negating_prefixes: tuple[str, ...] = ()  # that always negate
    doubtful_prefixes: tuple[str, ...] = ()  # that negate if the gloss starts with one of the next
    negative_glosses: tuple[str, ...] = ()
    opposed_prefixes: tuple[tuple[str, str], ...] = ()
    # Its spaCy tokenizer splits all words of one shape alike, which makes reading a corpus faster.
    splits_by_shape = False
    tagger = ""  # a spaCy pipeline, with which a build reads sentences
    ratings = ""  # a file of rated pairs for the report

    def __init__(self, code: str) -> None:
        self.code = code

    def file(self, name: str) -> Path | None:
        """A file in the language's folder, if it has that."""
        path = Path(__file__).parent / self.code / name
        return path if self.code.isalpha() and path.is_file() else None

    def words(self, text: str) -> list[str]:
        """The words of a term, with their case."""
        if self.possessive and not text.isalpha():
            text = clean(text).replace(f"{self.possessive} ", f" {self.possessive} ")
        return split_words(self.without_gender(text))

    def without_gender(self, text: str) -> str:
        """With the plain word in place of each `gendered` one."""
        if not self.gendered or (text[1:].islower() and text.replace(" ", "").isalpha()):
            return text
        return self.gendered.sub(lambda found: self.masculine(found[1]), text)

    def find_words(self, text: str) -> list[Word]:
        """As the function of that name, but a `gendered` word is one."""
        whole = (
            [Word(lowered(own[0]), *own.span()) for own in self.gendered.finditer(text)]
            if self.gendered
            else []
        )
        others = [
            word
            for word in find_words(text)
            if not any(own.start < word.end and word.start < own.end for own in whole)
        ]
        return sorted(whole + others, key=lambda word: word.start)

    def as_one_word(self, keys: list[str]) -> set[str]:
        """The parts in a compound's order, or with a negation as a prefix."""
        if len(keys) == 2 and keys[0] in self.pattern_negations[:1]:
            return {prefix + keys[1] for prefix in self.negating_prefixes[:1]}
        head = list(takewhile(lambda key: key not in self.linking_words, keys))
        rest = list(dropwhile(self.linking_words.__contains__, keys[len(head) :]))
        return {"".join([*rest, *head])} if (head and rest) or head == keys else set()

    def written_words(self, text: str) -> set[str]:
        """The distinct words of letters, with their case. Also those in which a colon joins an ending."""
        return set(_LETTERS.findall(text))

    def pattern_of(self, key: str) -> str:
        """A regular expression, for Lucene too, of a word's forms and what a stemmer makes of them."""
        return f"{self.root(key)}({'|'.join([key.removeprefix(self.root(key)), *self.form_endings])})?"

    def root(self, key: str) -> str:
        """What the words that are derived from one another share."""
        return key

    def masculine(self, stem: str) -> str:
        return stem

    def generic(self, word: str) -> str:
        """The word for anyone in that role, if this one is for a woman."""
        return word

    def names_a_doer(self, key: str) -> bool:
        """A compound of such a word tells most by its first part: "Metallbearbeiter"."""
        return False

    def unaccented(self, text: str) -> str:
        """As people type it on a keyboard without accents."""
        return text if text.isascii() else without_accents(text.translate(self._spelt))

    def accented(self, text: str) -> Iterable[str]:
        """The first few other texts for which this may be typed so."""
        if not (letters := self._accented_letters):
            return ()
        pieces = re.split(f"({'|'.join(letters)})", text, maxsplit=3)
        ways = product(*(dict.fromkeys([piece, letters.get(piece, piece)]) for piece in pieces))
        return map("".join, islice(ways, 1, None))

    def part_of_speech(self, term: str) -> str:
        """As a dictionary names it, if the spelling tells."""
        return ""

    def bare(self, text: str) -> str:
        """Without the punctuation around it, an article before it, or a possessive after it."""
        text = clean(text).strip().strip(EDGE_MARKS)
        first, *rest = text.split(None, 1) or [""]
        return (rest[0] if rest and self.is_article(first) else text).removesuffix(self.possessive).strip()

    def is_article(self, word: str) -> bool:
        """A lone capital is a letter, as in "A level"."""
        return word.lower() in self.articles and not (len(word) == 1 and word.isupper())

    def is_mark(self, key: str) -> bool:
        """A number, a Roman numeral, a single letter, a sign or a negation."""
        return key in self.negations or bool(_MARK.fullmatch(key))

    def is_name(self, term: str) -> bool:
        """Whether its capitals mark a term as a name."""
        return term[:1].isupper() and not (self.capitalises_nouns and self.is_plain(term))

    def is_person(self, text: str) -> bool:
        """Whether a text is written as a person's name, such as "Anna Little" or "Little, Anna"."""
        words = text.split()
        if not 2 <= len(words) <= _MAX_NAME_WORDS or not all(word[0].isupper() for word in words):
            return False
        return words[words[0][-1] in ",."].casefold() in self._given_names

    def is_plain(self, term: str) -> bool:
        """Whether a term is written as an ordinary word or phrase is."""
        return all(word[1:].islower() for word in term.split()) if self.capitalises_nouns else term.islower()

    def acronym_in(self, word: str) -> str | None:
        """The acronym that a word is written as: "CD" for "CD" and its plural, None for "cd"."""
        singular = word.removesuffix(self.plural)
        return singular if len(singular) > 1 and singular.isupper() else None

    def is_plural(self, key: str) -> bool:
        """By its ending alone."""
        return bool(self.plural) and key.endswith(self.plural)

    def stems(self, key: str) -> Iterator[str]:
        """What a word may be a regular form of."""
        for ending, replacement in self.endings:
            if key.endswith(ending) and len(key) - len(ending) >= _MIN_STEM:
                yield key.removesuffix(ending) + replacement

    def singulars(self, key: str) -> Iterable[str]:
        """What a name in a dictionary may be the plural of."""
        return self.stems(key) if self.is_plural(key) else ()

    def loose_stems(self, key: str) -> Iterator[str]:
        """Also those that only the rest of a phrase can confirm."""
        return self.stems(key)

    def inflected(self, terms: list[str], form: str, base: str, tag: str, kinds: Sequence[int]) -> list[str]:
        """The terms, inflected as `form` is from `base`. Its likeliest part of speech leads `kinds`."""
        return terms

    def verb_of(self, form: str) -> str | None:
        """The verb of a form that is also a word of its own, such as "saw"."""
        return None

    def in_digits(self, key: str) -> str:
        """With its numbers written as plain digits."""
        if self.thousands_mark and self.thousands_mark in key:
            key = self._thousands.sub(lambda found: found[0].replace(self.thousands_mark, ""), key)
        digit = self._digits.get
        return " ".join([digit(word, word) for word in key.split(" ")]) if " " in key else digit(key, key)

    def tokens(self, sentence: str) -> list[str]:
        """Much as spaCy splits it, in lower case."""
        return self._token.findall(self.without_gender(sentence).casefold().replace("’", "'"))

    def joined(self, tokens: Iterable[str]) -> str:
        """As people write them: "x", "-", "ray" give "x-ray"."""
        return self._unwritten_space.sub("", " ".join(tokens))

    @cached_property
    def unit_names(self) -> dict[str, list[str]]:
        """All the names of a unit, under each of them."""
        return {name: row.split() for row in self.units.split("|") for name in row.split()}

    @cached_property
    def _digits(self) -> dict[str, str]:
        """For each word that is a number."""
        return {word: str(number) for number, word in enumerate(self.numbers)}

    @cached_property
    def _thousands(self) -> re.Pattern[str]:
        mark = re.escape(self.thousands_mark)
        return re.compile(rf"(?<![\d.,])[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?!{mark}?\d)")

    @cached_property
    def _spelt(self) -> dict[int, str]:
        return {ord(letter): plain for letter, plain in self.spelt_without_accents.items()}

    @cached_property
    def _accented_letters(self) -> dict[str, str]:
        """By how each is typed. One that folding case already settles is left out."""
        return {plain: own for own, plain in self.spelt_without_accents.items() if plain != own.casefold()}

    @cached_property
    def _given_names(self) -> frozenset[str]:
        path = self.file("given-names.txt")
        lines = path.read_text("utf-8").casefold().splitlines() if path else []
        return frozenset(name for line in lines if not line.startswith("#") for name in line.split())

    @cached_property
    def _token(self) -> regex.Pattern[str]:
        inner = (rf"\w+(?={one})|{one}|" for one in self.clitics if one[0].isalpha())
        return regex.compile(rf"{''.join(inner)}'\w+|\d+(?:[.,]\d+)*|\w+|\S")

    @cached_property
    def _unwritten_space(self) -> re.Pattern[str]:
        return re.compile(rf" (?=(?:{'|'.join(['[-/,.);:]', *self.clitics])})(?: |$))|(?<=(?<!\S)[-/(]) ")
