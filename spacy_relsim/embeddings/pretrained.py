"""Term vectors from a pretrained table of words, or from a sentence encoder."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..errors import RelsimError
from ..model.vocabulary import Vocabulary
from ..scoring.topics import Encoder
from ..work import Work
from .ppmi import TERMS_THAT_SHAPE_THE_SPACE
from .ridge import ridge
from .space import unit

# Not tuned.
_SHARE_OF_WORDS = 0.6
_MAX_DIMENSIONS = 320
_TERMS_AT_ONCE = 8192


def listed_vectors(entries: Iterable[tuple[str, np.ndarray]], vocabulary: Vocabulary) -> np.ndarray:
    """A row for each term, of zeros if the source lacks it."""
    vectors, fits = np.empty((0, 0), np.float32), np.full(len(vocabulary), -1)
    for word, vector in entries:
        if (term := vocabulary.find(word)) is not None and np.any(vector):
            name = vocabulary.names[term]
            if (fit := (word == name) + (word.casefold() == name.casefold())) > fits[term]:
                vectors = vectors if vectors.size else np.zeros((len(vocabulary), len(vector)), np.float32)
                vectors[term], fits[term] = vector, fit
    if (count := (fits >= 0).sum()) < 10:
        raise RelsimError(
            f"The vectors cover only {count} terms of the corpus. Check that they are of its language."
        )
    return vectors


def completed(vectors: np.ndarray, vocabulary: Vocabulary, own: Mapping[str, np.ndarray]) -> np.ndarray:
    """Returns whitened `vectors`. A term that they lack is placed from its words and its `own` vectors."""
    is_known = np.count_nonzero(vectors, axis=1) > 0
    anchors = np.flatnonzero(is_known)[:TERMS_THAT_SHAPE_THE_SPACE]
    vectors = _whitened(vectors, _whitening(vectors[anchors])) * is_known[:, None]

    def corpus_rows(terms: np.ndarray) -> np.ndarray:
        return np.hstack([space[terms] for space in own.values()])

    mapping = ridge(corpus_rows(anchors), vectors[anchors])
    missing = np.flatnonzero(~is_known)
    for start in range(0, len(missing), _TERMS_AT_ONCE):
        terms = missing[start : start + _TERMS_AT_ONCE]
        vectors[terms] = unit(corpus_rows(terms) @ mapping)
    for term in missing.tolist():
        found = map(vocabulary.find, vocabulary.language.words(vocabulary.names[term]))
        if words := [word for word in found if word is not None and is_known[word]]:
            vectors[term] += _SHARE_OF_WORDS * vectors[words].mean(axis=0)
    return unit(vectors, in_place=True)


def encode_terms(encoder: Encoder, names: Sequence[str], work: Work) -> np.ndarray:
    """Returns a whitened vector for each name."""
    parts = encoded_batches("Encoding terms", encoder, names, work)
    whitening = _whitening(np.vstack(parts[: -(-TERMS_THAT_SHAPE_THE_SPACE // _TERMS_AT_ONCE)]))
    return np.vstack([_whitened(part, whitening) for part in parts])


def encoded_batches(title: str, encoder: Encoder, texts: Sequence[str], work: Work) -> list[np.ndarray]:
    """Returns the texts' vectors in batches, each of which is a checkpoint."""
    starts = range(0, len(texts), _TERMS_AT_ONCE)
    bar = work.progress.add_task(title, total=len(starts))
    quiet, parts = work.quiet(), []
    for start in starts:
        batch = texts[start : start + _TERMS_AT_ONCE]
        parts.append(quiet.checkpoint(f"encoded {start}", lambda _: _encoded(encoder, batch)))  # noqa: B023
        work.progress.advance(bar)
    return parts


def _encoded(encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
    vectors = np.asarray(encoder(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise RelsimError("The encoder did not give one row of finite numbers for each text. Check it.")
    return vectors


def _whitening(common: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A mean, and a map that evens out the strongest directions, which encode frequency and spelling."""
    common = unit(common)
    common -= (mean := common.mean(axis=0))
    variances, axes = np.linalg.eigh(common.T @ common)
    return mean, (axes * np.maximum(variances, variances.max() / 100) ** -0.25)[:, -_MAX_DIMENSIONS:]


def _whitened(vectors: np.ndarray, whitening: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    mean, axes = whitening
    whitened = unit(vectors) @ axes
    whitened -= mean @ axes
    return unit(whitened, in_place=True)
