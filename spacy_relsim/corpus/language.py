"""Notices a corpus in another language than the one named, by its stop words and its script."""

import runpy
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import spacy.lang

from ..errors import RelsimError
from .tokens import blank_pipeline
from .words import Words

# Prose is about 40% stop words of its language, and under 15% those of an unrelated one. Not tuned.
_PROSE_SHARE, _LEAD = 0.2, 3
_SAMPLED_WORDS = 50_000


def require_language(words: Words, lang: str) -> None:
    """Text without a language's stop words, such as product titles, passes."""
    counts = Counter(dict(zip(words.keys[:_SAMPLED_WORDS], words.counts.tolist(), strict=False)))
    own, total = blank_pipeline(lang).Defaults.stop_words, counts.total()

    def share(stop_words: Collection[str]) -> float:
        return sum(counts[word] for word in stop_words if len(word) > 1) / total

    if not own or share(own) > _PROSE_SHARE:
        return
    other, theirs = max(_stop_lists(), key=lambda one: share(one[1]))
    if share(theirs) > _PROSE_SHARE and share(theirs - own) > _LEAD * share(own - theirs):
        raise _other_language(f"seems to be in the language {other!r}", other, lang)
    scripts = set(map(_script, own))
    if share([word for word in counts if _script(word) not in scripts]) > 1 - _PROSE_SHARE:
        raise _other_language("is in another script", "and its code", lang)


def _stop_lists() -> Iterator[tuple[str, set[str]]]:
    """Importing every language would take seconds."""
    for path in sorted(Path(spacy.lang.__file__).parent.glob("*/stop_words.py")):
        yield path.parent.name, set(runpy.run_path(str(path))["STOP_WORDS"])


def _script(word: str) -> str:
    return unicodedata.name(word[:1] or " ", "").partition(" ")[0]


def _other_language(finding: str, other: str, lang: str) -> RelsimError:
    return RelsimError(
        f"The corpus {finding}, and the model would be for {lang!r}. Train from scratch with --lang {other}, "
        "and with --pairs in that language unless relsim has its own."
    )
