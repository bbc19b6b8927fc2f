"""Building from end to end. All inputs but the corpus's text are read before any long work starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from rich.progress import Progress

from ..adaptation.new_terms import add_short_forms
from ..api import Model
from ..corpus.tokens import blank_pipeline
from ..corpus.words import listed_inflections
from ..editing.draft import Draft
from ..editing.lexicon import lexicon_evidence
from ..errors import RelsimError, ResumableError
from ..lang import get_language
from ..model.folder import check_writable
from ..readers.corpus import corpus_files, read_corpus, size_of
from ..readers.encoder import read_encoder
from ..readers.files import read_lines
from ..readers.pairs import LabelledPair, default_pairs, read_labelled_pairs
from ..readers.tables import read_rows
from ..readers.vectors import read_vectors
from ..scoring.model import StoredModel
from ..training.pipeline import Inputs, held_out, train_core
from ..work import Work, working
from ..work.checkpoint_folder import checkpoint_folder
from .dictionaries import Dictionaries, read_dictionaries
from .enrich import enrich
from .fit_context import read_substitutions, tagger_of, with_fitted_weights
from .recipe import Recipe
from .settle_pairs import settle_pairs
from .slots import learn_slots
from .wordnet_pairs import as_lexicon, derive_pairs

_HOLDOUT_COLUMNS = {"split": {"split"}}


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
            substitutions = read_substitutions(recipe.substitutes) if recipe.substitutes else []
            tagger = tagger_of(lang) if substitutions else None
            pretrained = dict(read_vectors(recipe.vectors)) if recipe.vectors else {}
            encoder = read_encoder(recipe.encoder) if recipe.encoder else None
            dictionaries = read_dictionaries(recipe.dictionaries)
            listed = derive_pairs(dictionaries.synsets, lang)
            pairs = _training_pairs(listed, labels, dictionaries, lang)
        reading = progress.add_task("Reading the corpus", total=sum(map(size_of, files)) or None)
        texts = read_corpus(files, lambda done: progress.update(reading, completed=done), recipe.fields)
        # A glossary only names its terms for now, since its "IT" is not yet apart from "it".
        lexicon = [*as_lexicon(listed), *(pair._replace(weight=0) for pair in dictionaries.certain)]
        vectors = pretrained.items() or None
        inputs = Inputs(texts, pairs, lexicon, vectors, encoder, holdout, recipe.settings, sources)
        core, index, topics, work = train_core(inputs, work)
        core = _with_forms_of([term for pair in dictionaries.certain for term in pair[:2]], core)
        del inputs, pairs, listed, lexicon

        slots = work.checkpoint("Learning slots", lambda _: learn_slots(index))
        work = work.scoped(
            "knowledge", core.id, [(one, one.file.read_bytes()) for one in recipe.dictionaries]
        )

        known = _stage(
            "Adding knowledge", lambda _: enrich(core, dictionaries, pretrained, topics, slots), work
        )
        model = _stage("Settling pairs", partial(settle_pairs, known), work)
        with work.step("Applying labels"):
            is_tested = held_out([pair[:2] for pair in labels], holdout, model.vocabulary)
            kept = [pair for pair, is_barred in zip(labels, is_tested, strict=True) if not is_barred]
            model = _overruled(model, dictionaries.certain, kept)
        if tagger:
            with work.step("Fitting the weights of a context"):
                model = with_fitted_weights(model, substitutions, tagger)
        metadata = replace(model.metadata, public_terms=len(model) * recipe.is_public)
        built = Model(replace(model.parts, metadata=metadata).to_contents())
        try:
            built.to_disk(output)
        except RelsimError as error:
            raise ResumableError(str(error)) from None
    return built


def _stage(title: str, make: Callable[[Work], StoredModel], work: Work) -> StoredModel:
    return StoredModel(work.checkpoint(title, lambda inner: make(inner).contents))


def read_holdout(files: Iterable[Path]) -> list[tuple[str, str]]:
    """The two terms of each row, but for those whose `split` is "train"."""
    rows = chain.from_iterable(
        read_rows(file, _HOLDOUT_COLUMNS, bool, is_third_needed=False) for file in files
    )
    return [row.terms() for row in rows if row.get("split").lower() != "train"]


def _training_pairs(
    listed: list[LabelledPair], labels: list[LabelledPair], dictionaries: Dictionaries, lang: str
) -> list[LabelledPair]:
    if not listed and get_language(lang).file("pairs.tsv.xz"):
        listed = default_pairs(lang)
    if not (pairs := [*listed, *labels] or dictionaries.certain):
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


def _overruled(model: StoredModel, *lexicons: Sequence[LabelledPair]) -> StoredModel:
    """A later one outranks an earlier."""
    if not any(lexicons):
        return model
    draft = Draft(model)
    draft.merge(*(lexicon_evidence(draft, lexicon) for lexicon in lexicons if lexicon))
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
        "substitutes": recipe.substitutes and recipe.substitutes.name,
        "notice": recipe.notice and "".join(line for _, line in read_lines(recipe.notice)),
    }
    return {name: value for name, value in sources.items() if value}
