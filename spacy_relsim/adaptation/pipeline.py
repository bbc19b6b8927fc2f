"""Adaptation from end to end: index the corpus in the base's terms, and add what it shows."""

from collections.abc import Iterable, Mapping, Sequence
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
from ..editing.draft import Draft
from ..editing.lexicon import add_lexicon
from ..embeddings.ppmi import corpus_vectors
from ..embeddings.space import nearest_terms
from ..model.normalise import acronym_in
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin
from ..model.vectors import UNIT
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..settings import Settings
from ..work import Work
from .abbreviations import Definition, find_definitions
from .classify_pairs import read_pairs
from .merge_evidence import weigh_definitions, weigh_patterns, weigh_variants
from .project_vectors import combined, predicted_vectors
from .variants import hyphenation_variants, spelling_variants

_NEAREST = 16
_COUNTED = {
    "new_abbreviations": Origin.ABBREVIATION,
    "new_spellings": Origin.SPELLING,
    "new_synonyms": Origin.PATTERNS,
}


def adapt(
    base: StoredModel,
    texts: Iterable[str],
    lexicon: Sequence[LabelledPair],
    settings: Settings,
    sources: Mapping[str, Any],
    work: Work,
) -> StoredModel:
    corpus, work = tokenize_corpus(texts, base.lang, work)
    words = fold_words(corpus, base.lang, work, base.vocabulary)
    size = require_words(words)
    work = work.scoped("base", base.id, settings, [pair[:2] for pair in lexicon])
    draft = Draft(base)
    draft.vocabulary.add_inflections(words.inflections, words.keys)
    with work.step("Finding abbreviations"):
        definitions = find_definitions(corpus, draft.vocabulary)
        hyphenated = hyphenation_variants(corpus, words)
    # People type the plural of a short form even where the corpus never does.
    plurals = {f"{short.casefold()}s": short.casefold() for short, *_ in definitions}
    plurals = {form: short for form, short in plurals.items() if draft.vocabulary.find(form) is None}
    draft.vocabulary.add_inflections(plurals, plurals.values())
    acronyms = _acronyms_apart(definitions, draft.vocabulary)
    for acronym in acronyms:
        draft.vocabulary.add(acronym, key=acronym)

    listed: list[tuple[str, str]] = [
        *(d[:2] for d in definitions),
        *(v[:2] for v in hyphenated),
        *(p[:2] for p in lexicon),
    ]
    named = [*base.vocabulary.names, *chain.from_iterable(listed)]
    min_count = settings.min_count or max(2, default_min_count(size) // 2)
    index, own = _index(corpus, words, named, acronyms, settings.changed(min_count=min_count), work)
    terms = np.array(
        [
            draft.vocabulary.add(name, count=count)
            for name, count in zip(own.names, own.counts.tolist(), strict=True)
        ],
        np.int64,
    )
    near = _read(draft, index, own, terms, settings, work) if len(own) >= MIN_TERMS else None

    with work.step("Weighing the evidence"):
        spellings = spelling_variants(corpus, words, base)
        weigh_variants(draft, [*spellings, *hyphenated])
        weigh_definitions(draft, definitions)
        _share_vectors(draft, [pair[:2] for pair in (*spellings, *hyphenated)], definitions)
        add_lexicon(draft, lexicon)
        notices = filter(None, [base.metadata.sources.get("notice"), sources.get("notice")])
        metadata = replace(
            base.metadata,
            sources={**sources, "base": base.id, "notice": "\n\n".join(notices)},
            counts=base.metadata.counts
            | {
                "new_tokens": index.token_count,
                "new_terms": len(draft.vocabulary) - len(base),
                **{name: draft.new_synonyms(origin) for name, origin in _COUNTED.items()},
            },
        )
        return draft.finish(metadata, near)


def _acronyms_apart(definitions: Sequence[Definition], known: Vocabulary) -> list[str]:
    """Those that need a key of their own, since in lower case they are another word: "ALL", "US"."""
    apart = {key for key in known.keys if key != key.casefold()}
    for short, *_ in definitions:
        if acronym_in(short) == short and short.isalnum():
            term = known.find(short)
            is_other = known.key(short) != short.casefold() if term is None else known.names[term] != short
            if is_other or short.casefold() in known.stop_words:
                apart.add(short)
    return sorted(apart)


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


def _read(
    draft: Draft, index: Index, own: Vocabulary, terms: np.ndarray, settings: Settings, work: Work
) -> np.ndarray:
    """Places the new terms and weighs the patterns. Returns the pairs of a new term and one near it."""
    spaces = corpus_vectors(index, settings.seed, work)
    is_new = terms >= len(draft.base)
    placed = draft.vectors()[terms] / np.float32(UNIT)
    predicted = predicted_vectors(spaces, index.counts, placed, ~is_new)
    placed[is_new] = combined(predicted[is_new], placed[is_new])
    draft.place(terms[is_new], placed[is_new])

    hubness = draft.hubness()[terms]
    if found := read_pairs(draft.base, index, own, spaces, placed, hubness, settings, work):
        pairs, said, confidence = found
        weigh_patterns(draft, terms[pairs.rarer], terms[pairs.commoner], said, confidence)
    nearest, _ = nearest_terms(placed, _NEAREST, work)
    is_stop = np.array([key in own.stop_words for key in own.keys])
    return pair_keys(terms[is_new, None], terms[nearest[is_new]])[~is_stop[nearest[is_new]]]


def _share_vectors(draft: Draft, variants: list[tuple[str, str]], definitions: Sequence[Definition]) -> None:
    """A new spelling or short form lies where the term that it stands for does."""
    find = draft.vocabulary.find_many
    both = [sorted(find(pair).tolist()) for pair in variants]
    both += [find([one.long, one.short]).tolist() for one in definitions if one.share > 0.5]
    source, target = np.array(both, np.int64).reshape(-1, 2).T
    is_new = target >= len(draft.base)
    draft.place(target[is_new], draft.vectors()[source[is_new]] / UNIT)
