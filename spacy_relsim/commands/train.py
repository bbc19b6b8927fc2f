"""`relsim train`."""

from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from ..api import load, own_folder
from ..errors import RelsimError
from ..model.folder import check_writable
from ..model.related_tables import ENCODED_TOKENS
from ..settings import Settings
from .common import JsonOption, QuietOption, WorkersOption, exit_when_terminated, is_given, show
from .option_groups import grouped

app = typer.Typer()


def _setting(description: str, *names: str) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="Method")


def _index(description: str, *names: str) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="An index as the corpus")


def _scale(description: str, metavar: str) -> Any:
    return typer.Option(help=description, metavar=metavar, rich_help_panel="Large corpora")


@dataclass(frozen=True)
class MethodOptions:
    min_count: Annotated[
        int | None, _setting("Occurrences that a term needs. Default: 2 to 20, by corpus size.")
    ] = Settings.min_count
    max_terms: Annotated[int, _setting("Keep this many of the commonest terms.")] = Settings.max_terms
    max_pairs: Annotated[int, _setting("Store the evidence of this many pairs.")] = Settings.max_pairs
    max_length: Annotated[int, _setting("L: words in a pattern.")] = Settings.max_length
    max_gap: Annotated[int, _setting("g: words that a pattern may skip in a row.")] = Settings.max_gap
    max_total_gap: Annotated[int, _setting("G: words that a pattern may skip in all.")] = (
        Settings.max_total_gap
    )
    min_pattern_count: Annotated[int, _setting("N: a pattern must occur more often than this.")] = (
        Settings.min_pattern_count
    )
    max_pattern_chars: Annotated[int | None, _setting("Drop longer patterns, as the paper does at 20.")] = (
        Settings.max_pattern_chars
    )
    theta: Annotated[
        float | None, _setting("The cosine at which a pattern joins a cluster. Default: 0.8.")
    ] = Settings.theta
    fixed_cut: Annotated[
        bool,
        _setting(
            "If it cannot be calibrated, call pairs synonyms anyway. Many will be wrong.", "--fixed-cut"
        ),
    ] = Settings.fixed_cut


@dataclass(frozen=True)
class IndexOptions:
    url: Annotated[
        str | None, _index("The server. Set RELSIM_API_KEY, or RELSIM_USER and RELSIM_PASSWORD.")
    ] = None
    index: Annotated[str | None, _index("An index or alias.")] = None
    query: Annotated[str | None, _index("Read only the documents that match this JSON query.")] = None
    ca_file: Annotated[Path | None, _index("The certificate authority to trust, as PEM.")] = None
    insecure: Annotated[bool, _index("Do not verify the server's certificate.", "--insecure")] = False


@app.command()
@grouped
def train(
    context: typer.Context,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or a model to replace.")
    ],
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(help="Text, JSON Lines, CSV, TSV or DocBin: files, folders, or - for standard input."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Adapt this model to the corpus: en, or a folder.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(help="A column or field with text. Repeatable. Default for files: text."),
    ] = None,
    lang: Annotated[str | None, typer.Option(help="A language that spaCy tokenises. Default: en.")] = None,
    decisions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Decisions to add to those in --output, as `relsim review` takes them."
        ),
    ] = None,
    server: IndexOptions,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pairs to learn from, in place of WordNet's.")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known relations, which overrule the text.")
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="A spaCy pipeline or a word2vec-format file.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="A sentence encoder's folder or hub name. With --base, it improves search."
        ),
    ] = None,
    holdout: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Test pairs never to learn from. Repeatable.")
    ] = None,
    notice: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Credits and licence, to travel with the model.")
    ] = None,
    workers: WorkersOption = None,
    memory_limit: Annotated[str | None, _scale("Like 4GB. What does not fit spills to disk.", "SIZE")] = None,
    work_dir: Annotated[Path | None, _scale("Where checkpoints go. Default: TMPDIR.", "DIR")] = None,
    scheduler: Annotated[
        str | None, _scale("A Dask scheduler whose workers share --work-dir.", "ADDRESS")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same input and seed give the same model.")] = Settings.seed,
    quiet: QuietOption = False,
    as_json: JsonOption = False,
    method: MethodOptions,
) -> None:
    """Train a model on your text. With under tens of millions of words, add --base en.

    If it is interrupted, the same command resumes it.
    """
    tables = [path for path in (pairs, lexicon, decisions, notice, *(holdout or ())) if path]
    if Path("-") in tables and [*tables, *set(corpus or ())].count(Path("-")) > 1:
        raise RelsimError("Standard input can be read only once. Name a file in place of one -.")
    _check_index_options(server, has_files=bool(corpus))
    base_model = load(base) if base else None
    settings = Settings(
        lang=lang or (base_model.lang if base_model else Settings.lang), seed=seed, **vars(method)
    )
    check_writable(output := output.expanduser())
    exit_when_terminated()

    from .. import trainer
    from ..readers.corpus import corpus_files, read_corpus, size_of
    from ..readers.encoder import read_encoder
    from ..readers.files import read_lines
    from ..readers.pairs import read_labelled_pairs, read_plain_pairs
    from ..readers.vectors import read_vectors
    from ..util.progress import progress_bars

    if base_model:
        given = [name for name in context.params if is_given(context, name)]
        trainer.check_base(base_model, settings.lang, given)
    not_corpus = [output, *tables, *(Path(path) for path in (work_dir, vectors, encoder) if path)]
    if base and own_folder(base):
        not_corpus.append(Path(base))
    files = corpus_files(corpus or (), without=not_corpus)
    # Names only: a model is shared, and paths tell about the machine.
    sources = {
        "corpus": [file.name for file in files],
        "index": server.index,
        "fields": field,
        "pairs": None if base else pairs.name if pairs else "Open English WordNet",
        "lexicon": lexicon and lexicon.name,
        "vectors": vectors and Path(vectors).name,
        "encoder": encoder and Path(encoder).name,
        "holdout": [file.name for file in holdout or ()],
        "notice": notice and "".join(line for _, line in read_lines(notice)),
    }
    entries, encode = None, read_encoder(encoder, ENCODED_TOKENS) if encoder else None
    if vectors:
        rest = read_vectors(vectors)
        entries = chain(list(islice(rest, 100)), rest)  # a wrong source fails now, not minutes from now
    try:
        with progress_bars(quiet) as progress:
            reading = progress.add_task("Reading the corpus", total=sum(map(size_of, files)) or None)
            texts = read_corpus(files, lambda done: progress.update(reading, completed=done), field or ())
            if server.url or server.index:
                # `cli.py` supplies the reader, since this package knows nothing of search servers.
                indexed = context.obj["read_index"](
                    fields=field,
                    on_progress=lambda done, total: progress.update(reading, completed=done, total=total),
                    **vars(server),
                )
                texts = chain(texts, indexed)
            model = trainer.train(
                texts,
                output=output,
                base=base_model,
                decisions=decisions or (),
                pairs=read_labelled_pairs(pairs) if pairs else None,
                lexicon=read_labelled_pairs(lexicon) if lexicon else (),
                vectors=entries,
                encoder=encode,
                holdout=[pair for file in holdout or () for pair in read_plain_pairs(file)],
                settings=settings,
                sources={name: value for name, value in sources.items() if value},
                workers=workers,
                memory_limit=memory_limit,
                work_dir=work_dir,
                scheduler=scheduler,
                progress=progress,
            )
    except OSError as error:
        raise RelsimError(
            f"Cannot write scratch files: {error.strerror}. Free space, or name another --work-dir."
        ) from None
    counts = model.metadata.counts
    show(as_json, {"id": model.id, "output": str(output), **counts}, f"Saved {output}: {_summary(counts)}.")


def _check_index_options(given: IndexOptions, has_files: bool) -> None:
    """Refuses those that would have no effect."""
    has_index = given.url or given.index
    if not (has_files or has_index):
        raise RelsimError("Name a corpus: files, folders, - for standard input, or --url and --index.")
    if (given.query or given.ca_file or given.insecure) and not has_index:
        raise RelsimError("--query, --ca-file and --insecure are for an index. Add --url and --index.")
    if given.ca_file and given.insecure:
        raise RelsimError("--insecure verifies no certificate, so --ca-file has no effect. Leave out one.")
    if (given.ca_file or given.insecure) and (given.url or "").lower().startswith("http://"):
        raise RelsimError("--ca-file and --insecure are for https. Leave them out, or correct --url.")


def _summary(counts: dict[str, int]) -> str:
    kinds = ("new_terms", "new_abbreviations", "new_spellings", "new_synonyms")
    kinds = kinds if kinds[0] in counts else ("terms", "patterns", "clusters", "synonym_pairs")
    return ", ".join(f"{counts[kind]:,} {kind.replace('_', ' ')}" for kind in kinds)
