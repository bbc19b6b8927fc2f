"""The WordNet measures of Bollegala et al.'s Tables 2 and 3, through NLTK."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from spacy_relsim import Model

from .wordnet import Reader

_THINNING = 50  # NLTK counts word by word, so it gets one word for this many of the corpus
_LI_ALPHA, _LI_BETA = 0.2, 0.6


class _Words:
    def __init__(self, model: Model) -> None:
        self._vocabulary = model.vocabulary

    def words(self) -> Iterator[str]:
        for key, count in zip(self._vocabulary.keys, self._vocabulary.counts.tolist(), strict=True):
            yield from [key.lower().replace(" ", "_")] * (count // _THINNING)


def wordnet_measures(wordnet: Reader, model: Model) -> dict[str, Callable[[str, str], float]]:
    """Each takes the best pair of noun senses. Information content comes from the model's corpus."""
    content = wordnet.ic(_Words(model))

    def li(first: Any, second: Any) -> float:
        depth = max(parent.max_depth() for parent in first.lowest_common_hypernyms(second))
        return math.exp(-_LI_ALPHA * first.shortest_path_distance(second)) * math.tanh(_LI_BETA * depth)

    def jiang_conrath(first: Any, second: Any) -> float:
        return -1 / first.jcn_similarity(second, content)  # the distance, negated

    def over_senses(measure: Callable[[Any, Any], float]) -> Callable[[str, str], float]:
        return lambda *words: max(
            (measure(*senses) for senses in product(*(wordnet.synsets(word, "n") for word in words))),
            default=math.nan,
        )

    measures: dict[str, Callable[[Any, Any], float]] = {
        "Edge counting": lambda a, b: -a.shortest_path_distance(b),
        "Jiang and Conrath": jiang_conrath,
        "Leacock and Chodorow": lambda a, b: a.lch_similarity(b),
        "Lin": lambda a, b: a.lin_similarity(b, content),
        "Resnik": lambda a, b: a.res_similarity(b, content),
        "Li et al.": li,
    }
    return {name: over_senses(measure) for name, measure in measures.items()}
