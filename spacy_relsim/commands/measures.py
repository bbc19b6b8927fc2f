"""`relsim index`, `train-measure`, `classify` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from ..api import load
from ..errors import RelsimError
from ..measures.scorer import measure_of
from ..util.atomic import write_text
from .common import JsonOption, ModelOptions, QuietOption, exit_when_terminated, show
from .option_groups import grouped
from .score import Term
from .source_options import MeasureOption, SourceOptions

app = typer.Typer()


@app.command()
def index(
    corpus: Annotated[
        list[Path], typer.Argument(help="As for `relsim train`. A record or a line is a page.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or an index.")],
    field: Annotated[list[str] | None, typer.Option(help="A column or field with text. Repeatable.")] = None,
    lang: Annotated[str, typer.Option(help="A language that spaCy tokenises.")] = "en",
    workers: Annotated[int | None, typer.Option(min=1, help="Default: one a core, up to 8.")] = None,
    quiet: QuietOption = False,
    as_json: JsonOption = False,
) -> None:
    """Index local text, so that --source can ask it about any pair."""
    from ..readers.corpus import corpus_files, read_corpus, size_of
    from ..sources.local import write_index
    from ..util.progress import progress_bars
    from ..work import working

    files = corpus_files(corpus)
    exit_when_terminated()
    with progress_bars(quiet) as progress, working(workers, progress) as work:
        reading = progress.add_task("Reading the corpus", total=sum(map(size_of, files)) or None)
        texts = read_corpus(files, lambda done: progress.update(reading, completed=done), field or ())
        pages = write_index(texts, output.expanduser(), lang, work).page_total()
    show(as_json, {"output": str(output), "pages": pages}, f"Saved {output}: {pages:,} pages.")


@app.command()
@grouped
def train_measure(
    *,
    name: Annotated[str, typer.Argument(help="relational, linear, svm-2007, svm-swd or svm-counts.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to save it.")],
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled pairs. Default: common synonyms of WordNet.")
    ] = None,
    size: Annotated[int, typer.Option(min=5, help="Use at most this many synonym pairs.")] = 2000,
    theta: Annotated[
        float | None, typer.Option(min=0, max=1, help="Default: 0.5, or by Eq. 8 with --literal.")
    ] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="As published, with counts and no rates.")
    ] = False,
    lang: Annotated[str, typer.Option(help="Of a web source or a search index.")] = "en",
    asked: SourceOptions,
    as_json: JsonOption = False,
) -> None:
    """Train one of the papers' measures on a source."""
    from ..measures import trained
    from ..readers.pairs import default_pairs, read_labelled_pairs

    trained.check_replaceable(output)
    opened = asked.open(lang)
    listed = read_labelled_pairs(pairs) if pairs else trained.common_synonyms(default_pairs(lang), load())
    sample = trained.sample_of(listed, size)
    measure = trained.train_measure(name.lower(), opened, *sample, theta=theta, literal=literal)
    measure.to_disk(output)
    facts: dict[str, float] = {"patterns": measure.arrays["texts"].tobytes().count(b"\n")}
    facts |= {} if measure.settings.theta is None else {"theta": measure.settings.theta}
    text = ", ".join(f"{fact} {value:,}" for fact, value in facts.items())
    show(as_json, {"output": str(output), "name": measure.name, **facts}, f"Saved {output}: {text}.")


@app.command()
@grouped
def classify(
    *,
    first: Term,
    second: Term,
    model: ModelOptions,
    asked: SourceOptions,
    measure: MeasureOption = None,
    as_json: JsonOption = False,
) -> None:
    """Whether two terms are synonymous: by a trained SVM's file as --measure, or else by the model."""
    loaded = model.load()
    scorer = asked.scorer(loaded, measure)
    chosen = measure_of(scorer)
    if chosen and not chosen.name.startswith("svm"):
        raise RelsimError(f"{chosen.name} has no threshold. Use an SVM from `relsim train-measure`, or none.")
    if not chosen and (explanation := scorer.explain(first, second)).basis == "unknown":
        unknown = ", ".join(map(repr, explanation.unknown))
        raise RelsimError(
            f"Nothing is known of {unknown}. Check the spelling, or add a --source that has it."
        )
    score = scorer.score(first, second)
    is_synonymous = score >= (0.5 if chosen else loaded.threshold)
    data = {"first": first, "second": second, "synonymous": is_synonymous, "score": score}
    show(as_json, data, "synonymous" if is_synonymous else "not synonymous")


@app.command()
@grouped
def report(
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML page to write.")],
    ratings: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Rated pairs to plot. Repeatable.")
    ] = None,
    model: ModelOptions,
    asked: SourceOptions,
) -> None:
    """Write one self-contained page about a model."""
    from ..evaluation.report import render

    if output.exists() and output.suffix.lower() not in (".html", ".htm"):
        raise RelsimError(f"{output} exists and is not a page, so it was left alone. Name an .html file.")
    loaded = model.load()
    write_text(
        output,
        render(loaded, ratings or [], asked.open(loaded.lang) if asked.source else None),
    )
    typer.echo(f"Wrote {output}.")
