"""`relsim train`."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import RelsimError
from ..settings import Settings
from ..storage import check_writable
from .common import JsonOption, exit_when_terminated, show

app = typer.Typer()


def _setting(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="Method")


@app.command()
def train(
    corpus: Annotated[
        list[Path],
        typer.Argument(
            help="Text or JSON Lines, as files or folders, compressed or not.", show_default=False
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or a model to replace.")
    ],
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pairs to learn from, in place of WordNet's.")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known relations, which overrule the text.")
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="A spaCy pipeline or a word2vec-format file.")
    ] = None,
    holdout: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Test pairs never to learn from. Repeatable.")
    ] = None,
    notice: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Credits and licence, to travel with the model.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Default: one a core, up to 8. Changes no result.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same input and seed give the same model.")] = Settings.seed,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="No progress bars.")] = False,
    as_json: JsonOption = False,
    min_count: Annotated[
        int | None, _setting("Occurrences that a term needs. Default: 2 to 20, by corpus size.")
    ] = Settings.min_count,
    max_terms: Annotated[int, _setting("Keep this many of the commonest terms.")] = Settings.max_terms,
    max_pairs: Annotated[int, _setting("Store the evidence of this many pairs.")] = Settings.max_pairs,
    max_length: Annotated[int, _setting("L: words in a pattern.")] = Settings.max_length,
    max_gap: Annotated[int, _setting("g: words that a pattern may skip in a row.")] = Settings.max_gap,
    max_total_gap: Annotated[
        int, _setting("G: words that a pattern may skip in all.")
    ] = Settings.max_total_gap,
    min_pattern_count: Annotated[
        int, _setting("N: a pattern must occur more often than this.")
    ] = Settings.min_pattern_count,
    max_pattern_chars: Annotated[
        int | None, _setting("Drop longer patterns, as the paper does at 20.")
    ] = Settings.max_pattern_chars,
    theta: Annotated[float, _setting("The cosine at which a pattern joins a cluster.")] = Settings.theta,
) -> None:
    """Train a model on your text."""
    settings = Settings(
        seed=seed,
        min_count=min_count,
        max_terms=max_terms,
        max_pairs=max_pairs,
        max_length=max_length,
        max_gap=max_gap,
        max_total_gap=max_total_gap,
        min_pattern_count=min_pattern_count,
        max_pattern_chars=max_pattern_chars,
        theta=theta,
    )
    output = output.expanduser()
    check_writable(output)
    exit_when_terminated()

    from ..progress import progress_bars
    from ..readers.corpus import corpus_files, read_corpus
    from ..readers.files import read_lines
    from ..readers.pairs import read_labelled_pairs, read_plain_pairs
    from ..readers.vectors import read_vectors
    from ..training import pipeline

    files = corpus_files(corpus)
    # Names only: a model is shared, and paths tell about the machine.
    sources = {
        "corpus": [file.name for file in files],
        "pairs": pairs.name if pairs else "WordNet 3.0",
        "lexicon": lexicon and lexicon.name,
        "vectors": vectors and Path(vectors).name,
        "holdout": [file.name for file in holdout or ()],
        "notice": notice and "".join(line for _, line in read_lines(notice)),
    }
    entries = None
    if vectors:
        rest = read_vectors(vectors)
        entries = chain(list(islice(rest, 100)), rest)  # a wrong source fails now, not minutes from now
    try:
        with progress_bars(quiet) as progress:
            reading = progress.add_task(
                "Reading the corpus", total=sum(file.stat().st_size for file in files)
            )
            model = pipeline.train(
                read_corpus(files, lambda done: progress.update(reading, completed=done)),
                pairs=read_labelled_pairs(pairs) if pairs else None,
                lexicon=read_labelled_pairs(lexicon) if lexicon else (),
                vectors=entries,
                holdout=[pair for file in holdout or () for pair in read_plain_pairs(file)],
                settings=settings,
                sources={name: value for name, value in sources.items() if value},
                workers=workers,
                progress=progress,
            )
    except OSError as error:
        raise RelsimError(
            f"Cannot write scratch files: {error.strerror}. Free space, or set TMPDIR."
        ) from None
    model.to_disk(output)
    counts = model.meta["counts"]
    summary = ", ".join(
        f"{counts[kind]:,} {kind.replace('_', ' ')}"
        for kind in ("terms", "patterns", "clusters", "synonym_pairs")
    )
    show(as_json, {"id": model.id, "output": str(output), **counts}, f"Saved {output}: {summary}.")
