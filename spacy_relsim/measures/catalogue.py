"""Every measure by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import RelsimError
from ..scoring.model import StoredModel
from ..sources.protocol import Source
from . import page_counts, untrained
from .trained import SETTINGS, TrainedMeasure

DEFAULT = "relsim"

Choice = str | PathLike[str] | TrainedMeasure


@dataclass(frozen=True)
class Measure:
    """A measure's name, and its function from a source and pairs to their scores."""

    name: str
    scores: Callable[[Source, Sequence[untrained.Pair]], np.ndarray]


def find_measure(choice: Choice, model: StoredModel) -> Measure:
    """Returns the measure that `choice` names: a name, a trained measure, or the file of one."""
    if isinstance(choice, TrainedMeasure):
        return Measure(choice.name, choice.scores)
    formulas = page_counts.jaccard, page_counts.dice, page_counts.overlap, page_counts.pmi, page_counts.ngd
    named: dict[str, Callable[[Source, Sequence[untrained.Pair]], np.ndarray]] = {
        **{formula.__name__: partial(untrained.page_count_scores, formula) for formula in formulas},
        "swd": untrained.swd_scores,
        "codc": partial(untrained.codc_scores, lang=model.lang),
        "sahami-heilman": partial(untrained.sahami_heilman_scores, model=model),
        "relational": TrainedMeasure.of_model(model).scores,
    }
    name = str(choice).lower()
    if name in named:
        return Measure(name, named[name])
    if (path := Path(choice).expanduser()).is_file():
        return find_measure(TrainedMeasure.from_disk(path), model)
    if name in SETTINGS:
        raise RelsimError(
            f"{name} must be trained. Run `relsim train-measure {name}`, and name its file here."
        )
    raise RelsimError(
        f"There is no measure or file {str(choice)!r}. Choose one of: {DEFAULT}, {', '.join(named)}."
    )
