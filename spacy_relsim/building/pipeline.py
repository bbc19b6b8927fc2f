"""Building from end to end. All inputs but the corpus's text are read before any long work starts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.progress import Progress

from ..adaptation.new_terms import add_short_forms
from ..api import Model
from ..corpus.tokens import blank_pipeline
from ..corpus.words import listed_inflections
from ..editing.draft import Draft
from ..errors import RelsimError, ResumableError
from ..lang import get_language
from ..model.context_tables import ContextWeights
from ..model.folder import check_writable
from ..readers.corpus import corpus_files, read_corpus, size_of
from ..readers.encoder import read_encoder
from ..readers.files import read_lines
from ..readers.pairs import LabelledPair, default_pairs, read_labelled_pairs
from ..readers.vectors import read_vectors
from ..scoring.model import StoredModel
from ..training.pipeline import Inputs, train_core
from ..work import Work, working
from ..work.checkpoint_folder import checkpoint_folder
from .dictionaries import Dictionaries, read_dictionaries
from .enrich import enrich
from .fit_substitutes import fit_substitutes, read_substitutions, tagger_of
from .labels import not_held_out, read_holdout
from .recipe import Recipe
from .settle_pairs import settle_pairs
from .slots import learn_slots
from .wordnet_pairs import as_lexicon, derive_pairs


def build(
    recipe: Recipe,
    output: Path,
    *,
    workers: int | None = None,
    work_dir: Path | None = None,
    progress: Progress | None = None,
) -> Model:
    """Saves the model in `output`, and returns it. The same call resumes an interrupted run."""
    check_writable(output)
    lang, progress = recipe.settings.lang, progress or Progress(disable=True)
    blank_pipeline(lang)
    others = [*(one.file for one in recipe.dictionaries), *recipe.labels, *recipe.holdout]
    files = corpus_files(recipe.corpus, without=[output, *others, *filter(None, [work_dir, recipe.notice])])
    with working(workers, progress, folder=checkpoint_folder(work_dir, output)) as work:
        with work.step("Reading the inputs"):
            labels = [pair for file in recipe.labels for pair in read_labelled_pairs(file)]
            holdout, sources = read_holdout(recipe.holdout), _sources(recipe, files)
            substitutions = [item for file in recipe.substitutes for item in read_substitutions(file)]
            tagger = tagger_of(lang) if substitutions else None
            pretrained = dict(read_vectors(recipe.vectors)) if recipe.vectors else {}
            encoder = read_encoder(recipe.encoder) if recipe.encoder else None
            dictionaries = read_dictionaries(recipe.dictionaries, get_language(lang))
            listed = derive_pairs(dictionaries.synsets, lang)
            pairs = _training_pairs(listed, labels, dictionaries, lang)
        reading = progress.add_task("Reading the corpus", total=sum(map(size_of, files)) or None)
        texts = read_corpus(files, lambda done: progress.update(reading, completed=done), recipe.fields)
        # A glossary only names its terms for now, since its "IT" is not yet apart from "it".
        lexicon = [*as_lexicon(listed), *(pair._replace(weight=0) for pair in dictionaries.certain)]
        vectors = pretrained.items() or None
        inputs = Inputs(texts, pairs, lexicon, vectors, encoder, holdout, recipe.settings, sources)
        core, index, spaces, work = train_core(inputs, work)
        core = _with_forms_of([term for pair in dictionaries.certain for term in pair[:2]], core)
        del inputs, pairs, listed, lexicon

        slots = work.checkpoint("Learning slots", lambda _: learn_slots(index))
        certain, labels = (
            not_held_out(own, holdout, core.vocabulary) for own in (dictionaries.certain, labels)
        )
        contents = [(one, one.file.read_bytes()) for one in recipe.dictionaries]
        work = work.scoped("knowledge", core.id, contents, labels, certain)
        topics = pretrained or dict(zip(core.vocabulary.names, spaces["topic"], strict=False))
        known = _stage(
            "Adding knowledge", lambda _: enrich(core, dictionaries, pretrained, topics, slots, labels), work
        )
        model = _stage("Settling pairs", partial(settle_pairs, known, spaces, certain, labels), work)
        with work.step("Fitting substitutes"):
            weights = fit_substitutes(model, substitutions, tagger) if tagger else {}
        metadata = replace(
            model.metadata,
            context=ContextWeights()._asdict(),
            substitutes=weights,
            public_terms=len(model) * recipe.is_public,
        )
        built = Model(replace(model.parts, metadata=metadata).to_contents())
        try:
            built.to_disk(output)
        except RelsimError as error:
            raise ResumableError(str(error)) from None
    return built


def _stage(title: str, make: Callable[[Work], StoredModel], work: Work) -> StoredModel:
    return StoredModel(work.checkpoint(title, lambda inner: make(inner).contents))


def _training_pairs(
    listed: list[LabelledPair], labels: list[LabelledPair], dictionaries: Dictionaries, lang: str
) -> list[LabelledPair]:
    """With a wordnet, the labels are kept for judging what the classifier learned from that."""
    if not listed:
        listed = [*(default_pairs(lang) if get_language(lang).file("pairs.tsv.xz") else ()), *labels]
    if not (pairs := listed or dictionaries.certain):
        raise RelsimError(
            f"The recipe has no pairs to learn {lang!r} from. Add labels, a wordnet or a glossary."
        )
    return pairs


def _with_forms_of(terms: Sequence[str], model: StoredModel) -> StoredModel:
    """Adds the acronyms among the terms, and the inflections of their words."""
    if not terms:
        return model
    draft, language, (folds, _) = Draft(model), model.vocabulary.language, listed_inflections(model.lang)
    words = {word for term in terms for word in language.words(term.casefold())}
    draft.vocabulary.add_inflections(folds, {folds.get(word, word) for word in words})
    add_short_forms(
        draft, sorted({own for term in terms if term.isalnum() and (own := language.acronym_in(term))})
    )
    return draft.finish(model.metadata)


def _sources(recipe: Recipe, corpus: Sequence[Path]) -> dict[str, Any]:
    """Names only: a model is shared, and paths tell about the machine."""
    sources = {
        "corpus": [file.name for file in corpus],
        "dictionaries": [one.file.name for one in recipe.dictionaries],
        "labels": [file.name for file in recipe.labels],
        "holdout": [file.name for file in recipe.holdout],
        "vectors": recipe.vectors and Path(recipe.vectors).name,
        "encoder": recipe.encoder and Path(recipe.encoder).name,
        "substitutes": [file.name for file in recipe.substitutes],
        "notice": recipe.notice and "".join(line for _, line in read_lines(recipe.notice)),
    }
    return {name: value for name, value in sources.items() if value}
