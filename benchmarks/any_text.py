"""Coverage and speed on text that is no dictionary word, as ratios to a peer in the same run.

python -m benchmarks.any_text DATA PYTHON_DOCS [--model DIR]

PYTHON_DOCS is the `_sources` folder of Python's documentation.
"""

import gzip
import json
import random
import time
import warnings
from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import spacy
import typer
from gensim.models import KeyedVectors

from spacy_relsim import UnknownTermWarning, load
from spacy_relsim.embeddings.space import unit
from spacy_relsim.readers.encoder import read_encoder
from spacy_relsim.scoring.term import Reading

from .quality import MINILM
from .speed import seconds_each, seconds_in_turns

_SIDE = 2000  # of the matrix


def documents(data: Path, name: str, count: int) -> list[str]:
    with gzip.open(data / "retrieval" / name / "corpus.jsonl.gz", "rt", encoding="utf-8") as file:
        return [f"{row['title']} {row['text']}".strip() for row in map(json.loads, islice(file, count))]


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def main(data: Path, python_docs: Path, model: str | None = None, vectors: str = "en_core_web_lg") -> None:
    warnings.simplefilter("ignore", UnknownTermWarning)
    nlp, draw, scorer = spacy.load("en_core_web_sm"), random.Random(0), load(model)
    pages = (path.read_text(encoding="utf-8") for path in sorted(python_docs.rglob("*.txt")))
    prose = [" ".join(one.split()) for page in pages for one in page.split("\n\n") if one[:1].isupper()]
    corpora = {
        "Home Depot": documents(data, "homedepot", 54_000)[::40],
        "NFCorpus": documents(data, "nfcorpus", 100),
        "Python's documentation": draw.sample(prose, 500),
    }
    chunks: list[str] = []
    for name, texts in corpora.items():
        own = [chunk.text for doc in nlp.pipe(texts) for chunk in doc.noun_chunks]
        share = sum(scorer.resolver.resolve(text).reading is not Reading.UNKNOWN for text in own) / len(own)
        print(f"{name}: {share:.1%} of {len(own):,} noun chunks can be scored")
        chunks += own
    chunks = draw.sample(sorted(set(chunks)), 2 * _SIDE)
    rows, columns, encode, peer = chunks[:_SIDE], chunks[_SIDE:], read_encoder(MINILM), spacy.load(vectors)
    names = [name for name in scorer.vocabulary.names if peer.vocab.has_vector(name)]
    keyed = KeyedVectors(peer.vocab.vectors_length)
    keyed.add_vectors(names, [peer.vocab.get_vector(name) for name in names])
    keyed.fill_norms()
    words = [name for name in names[:20_000] if name.isalpha()]
    phrases = [" ".join(draw.sample(words, 2)) for _ in range(3000)]
    unknown = [word[:5] + other[-4:] for word, other in map(str.split, phrases)]
    fresh, other_fresh = load(model), load(model)  # whose caches hold none of these texts

    def with_spacy(text: str) -> float:
        return peer.make_doc(text).similarity(couch)

    couch, gensim = (
        peer.make_doc("couch"),
        seconds_each(lambda word: keyed.most_similar(word, topn=50), words[:300]),
    )
    measured = {
        "`score_matrix` of 2,000 × 2,000 noun chunks, from text | MiniLM": (
            seconds(lambda: fresh.score_matrix(rows, columns)),
            seconds(lambda: unit(encode(rows)) @ unit(encode(columns)).T),
        ),
        "`score` with a new unknown word | spaCy's `Doc.similarity`": (
            seconds_each(lambda text: other_fresh.score(text, "couch"), unknown),
            seconds_each(with_spacy, unknown),
        ),
        "`score` with a new phrase | the same": (
            seconds_each(lambda text: other_fresh.score(text, "couch"), phrases),
            seconds_each(with_spacy, phrases),
        ),
        "`similar`, n = 50 | gensim's `most_similar`": (
            seconds_each(lambda word: scorer.similar(word, 50), words[:300]),
            gensim,
        ),
        "`similar` for a phrase | the same": (seconds_each(scorer.similar, phrases[:300]), gensim),
        **in_spacy(nlp, peer, corpora["NFCorpus"], model, draw.sample(words[:10_000], 700) + chunks[:300]),
    }
    print("| | Peer | relsim | The peer | Ratio |\n|---|---|---|---|---|")
    for title, (ours, theirs) in measured.items():
        print(f"| {title} | {ours * 1e6:,.1f} µs | {theirs * 1e6:,.1f} µs | {ours / theirs:.2f} |")


def in_spacy(
    nlp: spacy.Language, peer: spacy.Language, texts: list[str], model: str | None, patterns: list[str]
) -> dict[str, tuple[float, float]]:
    tagging = seconds(lambda: deque(nlp.pipe(texts), 0))
    nlp.add_pipe("relsim", config={"model": model})
    docs = list(nlp.pipe(texts))
    tokens = [token for doc in docs for token in doc if token.pos_ in ("NOUN", "VERB", "ADJ")]
    theirs = [token for text in texts for token in peer.make_doc(text) if token.has_vector][: len(tokens)]
    other = peer.make_doc("study")[0]
    first = seconds_each(lambda token: token._.relsim("study"), tokens)
    later, similarity = seconds_in_turns(
        [
            lambda: [token._.relsim("study") for token in tokens],
            lambda: [token.similarity(other) for token in theirs],
        ]
    )
    ruler = nlp.add_pipe("relsim_ruler")
    ruler.add_patterns([{"label": "ANY", "pattern": text[:200]} for text in patterns])  # type: ignore[attr-defined]
    ruler(nlp.make_doc("The patterns are indexed at the first call."))
    return {
        "The first `token._.relsim` in a sentence | `Token.similarity`": (first, similarity / len(theirs)),
        "Later ones | the same": (later / len(tokens), similarity / len(theirs)),
        "The ruler with 1,000 patterns, on an abstract | `en_core_web_sm` on it": (
            seconds(lambda: deque(map(ruler, docs), 0)) / len(docs),
            tagging / len(docs),
        ),
    }


if __name__ == "__main__":
    typer.run(main)
