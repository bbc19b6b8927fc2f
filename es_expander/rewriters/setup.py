"""What the steps of the chain share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spacy_relsim import Model
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.scoring.related import RelatedFinder

from ..backend.lookups import Lookups
from ..dsl.schema import Schema
from ..ranking.rankings import Ranking
from ..synonyms.added_as import AddedAs
from ..synonyms.compounds import CompoundFinder
from ..synonyms.judge import Judge
from ..synonyms.repair import Repairer
from ..synonyms.thesaurus import Thesaurus


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Nothing but `decisions` knows of a decision, so they can change while every cache stays warm."""

    model: Model
    decisions: Decisions
    approved_only: bool
    thesaurus: Thesaurus
    repairer: Repairer | None
    compounds: CompoundFinder | None
    judge: Judge
    related: RelatedFinder
    related_as: AddedAs
    ranking: Ranking
    fields: Sequence[str]  # that hold the search text
    max_synonyms: int
    lookups: Lookups | None
    schema: Schema  # what the caller says of the fields, where there are no `lookups`
    stop_words: Collection[str] | None  # likewise
