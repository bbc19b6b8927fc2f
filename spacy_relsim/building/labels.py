"""What a recipe's labels mean, and its holdout."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ..model.relations import Relation
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..readers.tables import read_rows

USUAL_FROM = 0.5  # the weight of a synonym. A lighter one is the same only in a rare sense


def is_same(pair: LabelledPair) -> bool:
    return pair.relation == Relation.SYNONYM and pair.weight >= USUAL_FROM


def read_holdout(files: Iterable[Path]) -> list[tuple[str, str]]:
    """The two terms of each row, but for those whose `split` is "train"."""
    tables = (read_rows(file, {"split": {"split"}}, bool, is_third_needed=False) for file in files)
    return [row.terms() for row in chain.from_iterable(tables) if row.get("split").lower() != "train"]


def not_held_out(
    pairs: Sequence[LabelledPair], holdout: Sequence[tuple[str, str]], vocabulary: Vocabulary
) -> list[LabelledPair]:
    """In either order, or any inflection."""
    barred = {frozenset(map(vocabulary.key, pair)) for pair in holdout}
    return [pair for pair in pairs if frozenset(map(vocabulary.key, pair[:2])) not in barred]
