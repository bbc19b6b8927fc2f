"""Reads the WordNet 3.0 database files, as Debian's wordnet-base installs them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

DEBIAN_FOLDER = Path("/usr/share/wordnet")
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_ARTIFACT_FILE = "06"

SynsetId = tuple[str, str]


@dataclass(frozen=True)
class Pointer:
    symbol: str
    target: SynsetId
    source_word: int  # counted from 1; 0 where the pointer joins whole synsets
    target_word: int


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[Pointer]
    is_satellite: bool
    is_artifact: bool

    def targets(self, *symbols: str) -> list[SynsetId]:
        return [pointer.target for pointer in self.pointers if pointer.symbol in symbols]


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[SynsetId, Synset] = {}
        self.senses: dict[str, dict[str, list[SynsetId]]] = defaultdict(dict)  # by word, then part of speech
        self.irregular: dict[str, list[tuple[str, str]]] = {}  # form and base, by part of speech
        self.tag_counts: Counter[tuple[str, str, int]] = Counter()  # word, part of speech, sense number
        for pos, name in PARTS_OF_SPEECH.items():
            for fields in _records(folder / f"data.{name}"):
                self.synsets[pos, fields[0]] = _parse_synset(fields)
            for fields in _records(folder / f"index.{name}"):
                self.senses[_spaced(fields[0])][pos] = [(pos, at) for at in fields[-int(fields[2]) :]]
            exceptions = _records(folder / f"{name}.exc")
            self.irregular[pos] = [(_spaced(row[0]), _spaced(base)) for row in exceptions for base in row[1:]]
        for key, number, count in _records(folder / "cntlist.rev"):
            word, rest = key.split("%")
            self.tag_counts[_spaced(word), _SENSE_KEY_TYPES[rest[0]], int(number)] += int(count)

    def times_tagged(self, word: str, parts_of_speech: str = "nvar") -> int:
        """How often the word occurs in the texts that WordNet's authors tagged with senses."""
        return sum(
            self.tag_counts[word, pos, number]
            for pos in parts_of_speech
            for number in range(1, len(self.senses.get(word, {}).get(pos, ())) + 1)
        )

    def antonyms(self) -> dict[str, set[str]]:
        """The direct opposites of each word, in lower case."""
        opposites = defaultdict(set)
        for synset in self.synsets.values():
            for pointer in synset.pointers:
                if pointer.symbol == "!":
                    opposite = self.synsets[pointer.target].words[pointer.target_word - 1]
                    opposites[synset.words[pointer.source_word - 1].lower()].add(opposite.lower())
        return opposites


def _records(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition(" | ")[0].split() for line in lines if not line.startswith(" ")]


def _spaced(word: str) -> str:
    return re.sub(r"\(\w+\)$", "", word).replace("_", " ")


def _parse_synset(fields: list[str]) -> Synset:
    end_of_words = 4 + 2 * int(fields[3], 16)
    pointers = []
    for start in range(end_of_words + 1, end_of_words + 1 + 4 * int(fields[end_of_words]), 4):
        symbol, offset, pos, words = fields[start : start + 4]
        pointers.append(
            Pointer(symbol, (pos.replace("s", "a"), offset), int(words[:2], 16), int(words[2:], 16))
        )
    return Synset(
        [_spaced(word) for word in fields[4:end_of_words:2]],
        pointers,
        fields[2] == "s",
        fields[1] == _ARTIFACT_FILE,
    )
