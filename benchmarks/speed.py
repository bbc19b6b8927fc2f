"""Look-up speed and start-up cost, as ratios to spaCy and gensim in the same run.

python -m benchmarks.speed DATA [--vectors en_core_web_lg] [--model DIR]
"""

import random
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import Any

import numpy as np
import spacy
import typer
from gensim.models import KeyedVectors
from spacy.language import Language
from spacy.tokens import Doc

from spacy_relsim import load
from spacy_relsim.readers.corpus import corpus_files, read_corpus

ROUNDS = 5
# The peak comes from /proc, because getrusage would report the parent's.
_START_UP = """
import time
start = time.perf_counter()
{}
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def seconds_each(call: Callable[[Any], object], items: Sequence[Any]) -> float:
    """The median of several rounds, each on items that no other round saw."""
    times = []
    for round_number in range(ROUNDS):
        share = items[round_number::ROUNDS]
        start = time.perf_counter()
        for item in share:
            call(item)
        times.append((time.perf_counter() - start) / len(share))
    return median(times)


def start_up(code: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a new process."""
    runs = [
        subprocess.check_output([sys.executable, "-c", _START_UP.format(code)], text=True).split()
        for _ in range(ROUNDS)
    ]
    return median(float(run[0]) for run in runs), median(int(run[1]) / 1024 for run in runs)


def seconds_in_turns(calls: Sequence[Callable[[], object]], rounds: int = ROUNDS) -> list[float]:
    """The median of each. They take turns, so that a busy moment slows each alike."""
    times = [[timeit(call, number=1) for call in calls] for _ in range(rounds)]
    return [median(own) for own in zip(*times, strict=True)]


def pipe_seconds(nlp: Language, texts: Sequence[str]) -> list[float]:
    """For each text, with the pipe and without. Both use one tokenizer, whose cache is warm."""
    blank = spacy.blank("en", vocab=nlp.vocab)
    blank.tokenizer = nlp.tokenizer
    calls = [partial(lambda own: deque(own.pipe(texts), 0), own) for own in (nlp, blank)]
    return [seconds / len(texts) for seconds in seconds_in_turns(calls, 10 * ROUNDS)]


def main(data: Path, vectors: str = "en_core_web_lg", model: str | None = None) -> None:
    scorer, peer = load(model), spacy.load(vectors)
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim", config={"model": model, "context": False})  # the words below are no sentences
    words = [
        name for name in scorer.vocabulary.names[:30_000] if name.isalpha() and peer.vocab.has_vector(name)
    ]
    ours, theirs = list(nlp(Doc(nlp.vocab, words))), list(Doc(peer.vocab, words))
    draw = random.Random(0)
    pairs = list({tuple(draw.sample(range(len(words)), 2)) for _ in range(200_000)})
    keyed = KeyedVectors(peer.vocab.vectors_length)
    names = [name for name in scorer.vocabulary.names if peer.vocab.has_vector(name)]
    keyed.add_vectors(names, [peer.vocab.get_vector(name) for name in names])
    keyed.fill_norms()
    asked = draw.sample(words, 1000)
    our_start = start_up(f"from spacy_relsim import load; load({model!r}).score('car', 'automobile')")
    their_start = start_up(
        f"import spacy; doc = spacy.load({vectors!r}).make_doc('car automobile'); doc[0].similarity(doc[1])"
    )
    many = [(draw.choice(words), draw.choice(words)) for _ in range(1_000_000)]

    def gensim_many() -> np.ndarray:
        first, second = (
            keyed.get_normed_vectors()[list(map(keyed.key_to_index.get, side))]
            for side in zip(*many, strict=True)
        )
        return np.vecdot(first, second)

    documents = islice(read_corpus(corpus_files([data / "corpus"])), 500)
    paragraphs = [line for text in documents for line in text.split("\n") if line.strip()][:300]
    lengths = sum(len(text.split()) for text in paragraphs) / len(paragraphs)
    rows: list[tuple[Any, ...]] = [
        (
            "`token._.relsim`, without context",
            "`Token.similarity`",
            "µs",
            1e6 * seconds_each(lambda pair: ours[pair[0]]._.relsim(ours[pair[1]]), pairs),
            1e6 * seconds_each(lambda pair: theirs[pair[0]].similarity(theirs[pair[1]]), pairs),
        ),
        (
            "`score_many`, a million pairs of words",
            "gensim's vectors, looked up and multiplied in NumPy",
            "s",
            *seconds_in_turns([lambda: scorer.score_many(many), gensim_many]),
        ),
        (
            f"A paragraph of {lengths:.0f} words through the pipe",
            '`spacy.blank("en")` alone',
            "µs",
            *(1e6 * seconds for seconds in pipe_seconds(nlp, paragraphs)),
        ),
        (
            "`similar`",
            f"gensim's `most_similar`, {len(names):,} words",
            "µs",
            1e6 * seconds_each(scorer.similar, asked),
            1e6 * seconds_each(keyed.most_similar, asked),
        ),
        (
            "Import, load and first score",
            f"spaCy with {Path(vectors).name}",
            "s",
            our_start[0],
            their_start[0],
        ),
        ("Its peak memory", "the same", "MB", our_start[1], their_start[1]),
    ]
    print("| | relsim | Peer | | Ratio |\n|---|---|---|---|---|")
    for title, peer_name, unit, our_cost, their_cost in rows:
        costs = f"{our_cost:.3g} {unit} | {their_cost:.4g} {unit}"
        print(f"| {title} | {costs} | {peer_name} | {our_cost / their_cost:.3f} |")


if __name__ == "__main__":
    typer.run(main)
