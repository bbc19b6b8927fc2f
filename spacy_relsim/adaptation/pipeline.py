"""Adaptation from end to end: index the corpus in the base's terms, and add what it shows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..corpus.display_names import build_vocabulary
from ..corpus.index import Index, build_index
from ..corpus.pipeline import MIN_TERMS, require_words
from ..corpus.terms import choose_terms, default_min_count
from ..corpus.tokens import TokenizedCorpus, tokenize_corpus
from ..corpus.words import Words, fold_words
from ..editing.draft import Draft, Evidence
from ..editing.lexicon import lexicon_evidence
from ..embeddings.space import nearest_terms
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..settings import Settings
from ..work import Work
from .abbreviations import Definition, find_definitions
from .classify_pairs import read_pairs
from .definition_evidence import definition_evidence
from .domain_senses import sense_evidence
from .equivalents import find_equivalents
from .new_terms import add_forms, add_short_forms, add_terms, place_by_contexts, place_by_equals
from .pair_evidence import context_evidence, pattern_evidence, spelling_evidence
from .usage import Usage
from .variants import Variant, hyphenation_variants, spelling_variants

_NEAREST = 16
_COUNTED = {
    "new_abbreviations": [Origin.ABBREVIATION],
    "new_spellings": [Origin.SPELLING],
    "new_synonyms": [Origin.PATTERNS, Origin.CONTEXTS],
}


def adapt(
    base: StoredModel,
    texts: Iterable[str],
    lexicon: Sequence[LabelledPair],
    settings: Settings,
    sources: Mapping[str, Any],
    work: Work,
) -> StoredModel:
    """Returns `base` with the terms, synonyms and senses of `texts`, and then the rows of `lexicon`."""
    corpus, work = tokenize_corpus(texts, base.lang, work)
    words = fold_words(corpus, base.lang, work, base.vocabulary)
    size = require_words(words, base.lang)
    work = work.scoped("base", base.id, settings, [pair[:2] for pair in lexicon])
    draft = Draft(base)
    add_forms(draft, words)
    with work.step("Finding abbreviations"):
        definitions = find_definitions(corpus, draft.vocabulary)
        hyphenated = hyphenation_variants(corpus, words)
    acronyms = add_short_forms(draft, [one.short for one in definitions])

    listed: list[tuple[str, str]] = [
        *(d[:2] for d in definitions),
        *(v[:2] for v in hyphenated),
        *(p[:2] for p in lexicon),
    ]
    named = [*base.vocabulary.names, *chain.from_iterable(listed)]
    min_count = settings.min_count or max(2, default_min_count(size) // 2)
    index, own = _index(corpus, words, named, acronyms, settings.changed(min_count=min_count), work)
    spellings = spelling_variants(corpus, words, base)
    terms, near = add_terms(draft, own), None
    from_usage: list[Iterable[Evidence]] = []
    if len(own) >= MIN_TERMS:
        usage = Usage.of(draft, index, own, terms, settings.seed, work)
        placed = place_by_contexts(draft, usage)
        near = _near_new_terms(draft, usage, placed, work)
        from_usage = [
            sense_evidence(draft, usage, {draft.add(one.short) for one in definitions}, work),
            _from_patterns(draft, usage, placed, settings, work),
            context_evidence(draft, usage, find_equivalents(base, usage, work)),
        ]
    variants = [*spellings, *hyphenated]
    draft.merge(  # the order of precedence, the weakest first
        *from_usage,
        spelling_evidence(draft, variants),
        definition_evidence(draft, definitions),
        lexicon_evidence(draft, lexicon),
    )
    with work.step("Assembling the model"):
        _share_vectors(draft, variants, definitions)
        notices = (base.metadata.sources.get(name) for name in ("notice", "base_notice"))
        metadata = replace(
            base.metadata,
            sources={**sources, "base": base.id, "base_notice": "\n\n".join(filter(None, notices))},
            counts=base.metadata.counts
            | {
                "new_tokens": index.token_count,
                "new_terms": len(draft.vocabulary) - len(base),
                **{name: sum(map(draft.new_synonyms, own)) for name, own in _COUNTED.items()},
            },
        )
        return draft.finish(metadata, near)


def _index(
    corpus: TokenizedCorpus,
    words: Words,
    named: list[str],
    acronyms: list[str],
    settings: Settings,
    work: Work,
) -> tuple[Index, Vocabulary]:
    terms = choose_terms(corpus, words, named, settings, work, acronyms)
    index = build_index(corpus, words, terms, work)
    return index, build_vocabulary(corpus, words, terms, index)


def _from_patterns(
    draft: Draft, usage: Usage, placed: np.ndarray, settings: Settings, work: Work
) -> Iterator[Evidence]:
    terms, own = usage.terms, usage.vocabulary
    hubness = draft.hubness()[terms]
    if found := read_pairs(draft.base, usage.index, own, usage.spaces, placed, hubness, settings, work):
        pairs, said, confidence = found
        yield from pattern_evidence(draft, terms[pairs.rarer], terms[pairs.commoner], said, confidence)


def _near_new_terms(draft: Draft, usage: Usage, placed: np.ndarray, work: Work) -> np.ndarray:
    """The pairs of a new term and one near it."""
    terms = usage.terms
    nearest, _ = nearest_terms(placed, _NEAREST, work)
    is_new = terms >= len(draft.base)
    owners, others = terms[is_new, None], terms[nearest[is_new]]
    return pair_keys(owners, others)[usage.is_content[nearest[is_new]] & (owners != others)]


def _share_vectors(draft: Draft, variants: Sequence[Variant], definitions: Sequence[Definition]) -> None:
    """A spelling that the base knows stays where it is."""
    ids = (sorted(map(draft.add, variant[:2])) for variant in variants)
    sources = {term: source for source, term in ids if not draft.in_base(term).is_known}
    sources |= {draft.add(one.short): draft.add(one.long) for one in definitions if one.share > 0.5}
    place_by_equals(draft, sources)
