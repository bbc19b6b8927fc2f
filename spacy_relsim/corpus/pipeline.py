"""Runs the corpus stages in order."""

from collections.abc import Iterable

from ..errors import RelsimError
from ..model.vocabulary import Vocabulary
from ..settings import Settings
from ..work import Work
from .display_names import build_vocabulary
from .index import Index, build_index
from .language import require_language
from .terms import choose_terms
from .tokens import tokenize_corpus
from .words import Words, fold_words

MIN_WORDS = 2_000
MIN_TERMS = 30


def index_corpus(
    texts: Iterable[str], named_terms: Iterable[str], settings: Settings, work: Work
) -> tuple[Index, Vocabulary, Work]:
    """Tokenises `texts`, chooses their terms and indexes them. `named_terms` need fewer occurrences.

    Returns the index, the vocabulary, and the `Work` in which stages that use them keep their checkpoints.
    """
    corpus, work = tokenize_corpus(texts, settings.lang, work)
    words = fold_words(corpus, settings.lang, work)
    if (size := require_words(words, settings.lang)) < MIN_WORDS:
        raise corpus_too_small(f"it has {size:,} words")
    named = sorted(named_terms)
    work = work.scoped("terms", "\n".join(named), settings.min_count, settings.max_terms)
    terms = choose_terms(corpus, words, named, settings, work)
    if len(terms.keys) < MIN_TERMS:
        raise corpus_too_small(f"only {len(terms.keys)} terms occur often enough")
    index = build_index(corpus, words, terms, work)
    return (
        index,
        work.checkpoint("Naming terms", lambda _: build_vocabulary(corpus, words, terms, index)),
        work,
    )


def require_words(words: Words, lang: str) -> int:
    """Returns the number of words in the corpus, and raises if it has none in `lang`."""
    if not (size := int(words.counts.sum())):
        raise RelsimError("The corpus is empty: it has no words. Check that these are the right files.")
    require_language(words, lang)
    return size


def corpus_too_small(cause: str) -> RelsimError:
    """Returns the error for a corpus that is too small to train on, with its `cause`."""
    return RelsimError(
        f"The corpus is too small to train on from scratch: {cause}. "
        "Add text, or adapt a model with --base en."
    )
