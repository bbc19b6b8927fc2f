"""Finds the cues: patterns that a person can read, and that speak for one relation above all others."""

import re

import numpy as np
from scipy import sparse

from ..corpus.index import Index
from ..corpus.snippets import pair_blocks, read_snippets
from ..labels.labelled import Labelled
from ..model.relations import INVERSES, Relation
from ..patterns.extraction import PatternSet
from ..settings import Settings
from ..work import Work
from ..work.merging import total

# Tuned on a model-labelled sample of the packaged model's pairs, apart from the one that is reported.
_DOUBT = 10  # pairs that are taken to speak against any pattern
_OUTER_WORD_FACTOR, _GAP_FACTOR = 0.75, 0.9
_WORD = r"(?![XYD]\b)[^\W\d_]+"
_READABLE = re.compile(rf"({_WORD} )?X ((?:{_WORD} |[,:(/] )+)Y( \))?")


def find_cues(
    index: Index, examples: Labelled, patterns: PatternSet, settings: Settings, work: Work
) -> np.ndarray:
    """Returns `PatternSection.cues`. A pattern counts only where it has no gap, or one in a fixed place."""
    texts, gaps = patterns.texts, range(settings.max_length)
    readable = np.array([row for row, text in enumerate(texts) if readability(text, 0)], np.int64)
    own = PatternSet(patterns.keys[readable], index.words, settings)
    relations = np.where(examples.relations == Relation.NEAR_SYNONYM, Relation.SYNONYM, examples.relations)

    def count(run: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        part, snippets = read_snippets(index, examples.pairs.take(run), settings)
        sizes = np.diff(snippets.starts)
        # A pair with a hundred snippets counts as ten pairs with one.
        weights = np.repeat(examples.weights[run] / np.sqrt(sizes[0::2] + sizes[1::2]).clip(1), 2)
        of_y_to_x = np.column_stack([relations[run], np.array(INVERSES)[relations[run]]]).ravel()
        rows = sparse.csr_array((weights, (of_y_to_x, np.arange(len(sizes)))), (len(Relation), len(sizes)))
        found = [own.frequencies(part, snippets, gap) for gap in gaps]
        pairs = [np.bincount(one.indices, minlength=len(own)) for one in found]
        return (
            np.array([(rows @ one).toarray().T for one in found], np.float32),
            rows @ sizes,
            np.array(pairs),
        )

    parts = work.map("Counting cues", count, pair_blocks(index, examples.pairs))
    found, snippets, pairs = (total(part[kind] for part in parts) for kind in range(3))
    rates = found / snippets.clip(1e-9)  # for each gap, pattern and relation
    shares = rates.max(axis=2) / rates.sum(axis=2).clip(1e-12) * pairs / (pairs + _DOUBT)
    shares *= [[readability(texts[row], gap) for row in readable] for gap in gaps]
    shares[(shares < settings.min_cue_share) | (rates.argmax(axis=2) <= Relation.RELATED)] = 0
    best = (shares * pairs).argmax(axis=0), np.arange(len(own))
    cues = np.zeros((len(texts), 3), np.uint8)
    cues[readable] = np.column_stack([rates[best].argmax(axis=1), shares[best] * 255, best[0]])
    # "either X or Y" says more than "X or Y", but "the X ( Y )" no more than "X ( Y )".
    whole = {texts[row] for row in np.flatnonzero(cues[:, 1])}
    cues[[text.partition(" ")[2] in whole for text in texts]] = 0
    return cues * (cues[:, 1:2] > 0)


def readability(text: str, gap: int) -> float:
    """Returns 0 for a fragment, and 1 for a whole phrase from X to Y. `gap` is as in `masks_for`."""
    if not (match := _READABLE.fullmatch(text)) or text.count("(") != text.count(")"):
        return 0
    x, between = bool(match[1]), match[2].split()
    if gap and not (x < gap <= x + len(between) + 1 and sum(map(str.isalpha, between)) > 1):
        return 0
    return (_OUTER_WORD_FACTOR if x else 1) * (_GAP_FACTOR if gap else 1)
