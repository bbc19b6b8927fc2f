"""Commands that ask a model something."""

from dataclasses import asdict
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer

from ..errors import RelsimError
from ..measures.scorer import measure_of
from ..model.card import model_card
from .common import JsonOption, ModelOptions, show, warn
from .group import read_terms
from .option_groups import grouped
from .source_options import MeasureOption, SourceOptions

app = typer.Typer()

Term = Annotated[str, typer.Argument(help="A word, or a phrase in quotes.", show_default=False)]
SentenceOption = Annotated[
    str | None, typer.Option("--context", help="The sentence that the first term is in.")
]
PosOption = Annotated[
    str | None, typer.Option(help="The first term's part of speech: NOUN, VERB, ADJ, ADV or PROPN.")
]


def _refuse_context_with_source(sentence: str | None, pos: str | None, source: str | None) -> None:
    if source and (sentence or pos):
        raise RelsimError(
            "A source scores terms, not their senses. Leave out --context and --pos, or --source."
        )


@app.command()
@grouped
def score(
    *,
    first: Term,
    second: Term,
    sentence: SentenceOption = None,
    pos: PosOption = None,
    model: ModelOptions,
    asked: SourceOptions,
    measure: MeasureOption = None,
    as_json: JsonOption = False,
) -> None:
    """How similar two terms are: from 0 to 1, or on the scale of --measure."""
    loaded = model.load()
    _refuse_context_with_source(sentence, pos, asked.source)
    scorer = asked.scorer(loaded, measure)
    value = (
        scorer.score(first, second)
        if asked.source
        else loaded.score(first, second, context=sentence, pos=pos)
    )
    unknown = [term for term in (first, second) if term not in loaded]
    data = {"first": first, "second": second, "score": value if isfinite(value) else None, "unknown": unknown}
    show(as_json, data, f"{value:.4g}" if measure_of(scorer) else f"{value:.3f}")


@app.command()
@grouped
def similar(
    *,
    term: Term,
    n: Annotated[int, typer.Option("-n", "--n", min=1, help="How many terms.")] = 10,
    among: Annotated[Path | None, typer.Option(metavar="FILE", help="Rank these terms, one a line.")] = None,
    sentence: SentenceOption = None,
    pos: PosOption = None,
    model: ModelOptions,
    as_json: JsonOption = False,
) -> None:
    """The most similar terms, best first."""
    loaded = model.load()
    rows = [
        {
            "term": other,
            "score": value,
            "relation": loaded.explain(term, other, context=sentence, pos=pos).relation,
        }
        for other, value in loaded.similar(
            term, n, among=read_terms(among) if among else None, context=sentence, pos=pos
        )
    ]
    show(as_json, rows, "\n".join(f"{row['score']:.3f}  {row['term']:<28} {row['relation']}" for row in rows))


@app.command()
@grouped
def explain(
    *,
    first: Term,
    second: Term,
    sentence: SentenceOption = None,
    pos: PosOption = None,
    model: ModelOptions,
    asked: SourceOptions,
    as_json: JsonOption = False,
) -> None:
    """The score and relation of two terms, with the sense and the patterns behind them."""
    _refuse_context_with_source(sentence, pos, asked.source)
    scorer = asked.scorer(loaded := model.load())
    explanation = (
        scorer.explain(first, second)
        if asked.source
        else loaded.explain(first, second, context=sentence, pos=pos)
    )
    if asked.source and not explanation.quotes and explanation.basis != "same term":
        warn("The source was asked, and has no sentence with both terms close together.")
    show(as_json, explanation.to_dict(), str(explanation))


@app.command()
@grouped
def info(*, model: ModelOptions, as_json: JsonOption = False) -> None:
    """What a model holds, and how it was made."""
    loaded = model.load()
    show(
        as_json,
        {"id": loaded.id, **loaded.metadata.to_json()},
        model_card(loaded.id, loaded.metadata).rstrip(),
    )


@app.command()
@grouped
def evaluate(
    *,
    files: Annotated[
        list[Path], typer.Argument(help="Tables of word1, word2 and score.", show_default=False)
    ],
    model: ModelOptions,
    asked: SourceOptions,
    measure: MeasureOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correlate the model's scores with rated pairs. Unknown pairs count."""
    from ..evaluation.correlation import evaluate as correlate
    from ..readers.pairs import read_rated_pairs

    loaded = model.load()
    scorer = asked.scorer(loaded, measure)
    records, lines = [], []
    for path in files:
        pairs = read_rated_pairs(path)
        try:
            result = correlate(loaded, pairs, scorer)
        except RelsimError as error:
            raise RelsimError(f"{path}: {error}") from None
        records.append({"file": str(path), **asdict(result)})
        lines.append(f"{path}: {result.pairs:,} pairs, coverage {result.coverage:.1%}")
        for name, correlation in (("Pearson ", result.pearson), ("Spearman", result.spearman)):
            lines.append(f"  {name}  {correlation or 'undefined: every pair got the same score'}")
    show(as_json, records, "\n".join([*lines, "Intervals are at 95% confidence."]))
