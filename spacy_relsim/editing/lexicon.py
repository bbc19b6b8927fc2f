"""What a lexicon says of its pairs, whether or not the corpus has their terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..labels.labelled import Labelled
from ..model.pair_table import Origin
from ..model.relations import Relation
from ..model.vectors import UNIT
from ..readers.pairs import LabelledPair
from .draft import Draft, Evidence

# Not tuned.
_LISTED_SCORES = {
    Relation.UNRELATED: 0.05,
    Relation.RELATED: 0.3,
    Relation.SIBLING: 0.3,
    Relation.ANTONYM: 0.05,
    Relation.BROADER: 0.55,
    Relation.NARROWER: 0.55,
    Relation.NEAR_SYNONYM: 0.65,
    Relation.SYNONYM: 0.95,
}


def lexicon_evidence(draft: Draft, lexicon: Sequence[LabelledPair]) -> Iterator[Evidence]:
    size = len(draft.vocabulary)
    draft.add_pairs([pair[:2] for pair in lexicon])
    listed = Labelled.of(lexicon, draft.vocabulary)
    # A new term lies where its synonym does, which tells more than its spelling. A known name stays.
    rarer, commoner = listed.pairs
    is_placed = (rarer >= size) & (commoner < size) & (listed.relations == Relation.SYNONYM)
    is_placed[is_placed] = [not draft.in_base(term).is_known for term in rarer[is_placed].tolist()]
    draft.place(rarer[is_placed], draft.vectors()[commoner[is_placed]] / UNIT)
    now = draft.get(listed.keys)
    scores = np.array([_LISTED_SCORES[relation] for relation in Relation])[listed.relations]
    now.scores += listed.weights * (scores - now.scores)
    wins = listed.weights >= 0.5
    now.relations[wins], now.in_lexicon[wins] = listed.relations[wins], True
    now.origins[wins] = Origin.LEXICON
    yield Evidence(listed.keys, now)
