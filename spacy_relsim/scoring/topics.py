"""Vectors for queries and documents, summed from those that were distilled for their words."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..errors import RelsimError
from ..model.related_tables import ENCODER_PROBE, RelatedTables
from ..model.storage import unpack_strings

Encoder = Callable[[Sequence[str]], np.ndarray]  # a row for each text

_ENCODER_WEIGHT = 1.5  # of its vector of the query, against the sum of the words' vectors. Tuned
_SAME_ENCODER_FROM = 0.95  # a cosine that quantised weights of one model reach


class TopicVectors:
    def __init__(self, tables: RelatedTables | None, encoder: Encoder | None) -> None:
        if tables is None:
            raise RelsimError(
                "An encoder needs a model that was trained with it. "
                "Make one with `relsim train CORPUS --base en --encoder MODEL --output DIR`, and give that."
            )
        self._tables, self._encoder = tables, encoder
        self.forms = unpack_strings(tables.forms)
        self._rows = {key: row for row, key in enumerate(unpack_strings(tables.keys))}
        self._term_vectors = tables.term_vectors.astype(np.float32)
        if encoder:
            _check_encoder(encoder, tables.encoder_probe)

    def of_query(self, text: str, keys: Iterable[str]) -> np.ndarray | None:
        """None if nothing is known of its words."""
        tables, rows = self._tables, [self._rows[key] for key in keys if key in self._rows]
        if not (rows or self._encoder):
            return None
        vector = _unit(tables.query_vectors[rows].sum(axis=0, dtype=np.float32))
        if self._encoder:
            encoded = _unit(np.asarray(self._encoder([text]), np.float32)[0])
            vector += _ENCODER_WEIGHT * _unit(encoded @ tables.encoder_axes - tables.encoder_mean)
        return _unit(vector)

    def of_words_and_texts(self, keys: Sequence[str], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`weights` has each text's BM25 without IDF for each key. A word that is no term is zeros."""
        rows = np.array([self._rows.get(key, len(self.forms)) for key in keys])
        is_term = rows < len(self.forms)
        words = self._term_vectors[rows * is_term] * is_term[:, None]
        weights = weights * self._tables.idfs[rows * is_term] * is_term
        return words, weights @ words / np.linalg.norm(weights, axis=1, keepdims=True).clip(1e-9)

    def shares(self, keys: Sequence[str]) -> np.ndarray:
        """Of the documents of training that held each."""
        rows = np.array([self._rows.get(key, len(self.forms)) for key in keys])
        return np.exp(-self._tables.idfs.take(rows, mode="clip")) * (rows < len(self.forms))

    def nearness(self, vector: np.ndarray) -> np.ndarray:
        """Of each of `forms`."""
        return self._term_vectors @ vector


def _check_encoder(encoder: Encoder, expected: np.ndarray) -> None:
    found = np.asarray(encoder([ENCODER_PROBE]), np.float32)[0]
    if found.shape != expected.shape or not _unit(found) @ _unit(expected) >= _SAME_ENCODER_FROM:
        raise RelsimError(
            "The model was trained with another encoder. Give that one, which its card names, "
            "or train again with this one."
        )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
