"""The boosted trees that a build fits to its labels. They are applied at once, so no model holds them."""

from collections.abc import Mapping

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

MIN_LABELS = 1000  # with fewer, a plain prior stands in

Columns = Mapping[str, np.ndarray]  # by name, a value or a row of them for each case


def table_of(columns: Columns) -> np.ndarray:
    return np.hstack([np.asarray(own, np.float32).reshape(len(own), -1) for own in columns.values()])


def fitted(
    rows: np.ndarray, classes: np.ndarray, weights: np.ndarray | None = None
) -> HistGradientBoostingClassifier:
    """Tuned on the loss on held-out labels."""
    trees = HistGradientBoostingClassifier(
        learning_rate=0.05,
        l2_regularization=5,
        max_iter=250,
        min_samples_leaf=40,
        max_features=0.4,
        early_stopping=False,
        random_state=0,
    )
    return trees.fit(rows, classes, sample_weight=weights)


def chances(trees: HistGradientBoostingClassifier, rows: np.ndarray) -> np.ndarray:
    return trees.predict_proba(rows)[:, 1]
