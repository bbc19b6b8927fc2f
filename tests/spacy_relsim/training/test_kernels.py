"""The compiled loops of training, each against a plain version."""

import random
from collections import Counter

import numpy as np
import pytest
from indexing import index_of
from scipy import sparse
from scipy.special import softmax

from spacy_relsim.classifier.spelling_features import Spellings
from spacy_relsim.classifier.top_patterns import LEADING_PATTERNS, _ends_phrase, _leading
from spacy_relsim.embeddings import ppmi as vectors
from spacy_relsim.embeddings.neighbour_lists import NEIGHBOURS, NeighbourLists
from spacy_relsim.embeddings.space import cosines, nearest_terms
from spacy_relsim.embeddings.svd import leading_axes
from spacy_relsim.model.pair_keys import Pairs
from spacy_relsim.training import fit_linear as regression
from spacy_relsim.work import Work
from spacy_relsim.work.runners import LocalRunner

pytestmark = pytest.mark.parametrize("seed", range(4))


def all_pairs(count):
    return Pairs(*(side.astype(np.int32) for side in np.tril_indices(count, -1)))


def test_nearest_terms_and_cosines(seed, tmp_path):
    space = vectors.unit(np.random.default_rng(seed).normal(size=(600, 8)))
    table = space @ space.T
    assert cosines(space, all_pairs(40)) == pytest.approx(table[all_pairs(40)], abs=1e-6)
    np.fill_diagonal(table, -2)
    terms, values = nearest_terms(space, 5, Work(tmp_path, LocalRunner(2)))
    assert terms.tolist() == np.argsort(-table)[:, :5].tolist()
    assert values == pytest.approx(-np.sort(-table)[:, :5], abs=1e-6)


def test_positive_pmi(seed):
    counts = np.random.default_rng(seed).integers(0, 9, (6, 7)).astype(np.float32)
    shares = counts.sum(axis=0) ** 0.75 / (counts.sum(axis=0) ** 0.75).sum()
    expected = np.log(np.maximum(1, counts / counts.sum(axis=1, keepdims=True) / shares))
    found = vectors.positive_pmi(sparse.csr_array(counts), counts.sum(axis=0))
    assert found.toarray() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("rank", [3, 40])
def test_leading_axes_are_those_of_an_exact_svd(seed, rank):
    draw = np.random.default_rng(seed)
    matrix = (draw.normal(size=(90, rank)) * 0.8 ** np.arange(rank) @ draw.normal(size=(rank, 60))).astype(
        np.float32
    )
    parts = [sparse.csr_array(rows) for rows in np.array_split(matrix, 4)]
    strengths, axes = leading_axes(lambda: parts, 60, 5, seed)
    _, exact, exact_axes = np.linalg.svd(matrix)
    assert strengths == pytest.approx(exact[:5], rel=1e-3, abs=0.1) and np.isfinite(axes).all()
    assert np.abs(exact_axes[:3] @ axes[:, :3]) == pytest.approx(np.eye(3), abs=1e-2)


def test_contexts(seed, tmp_path):
    draw = random.Random(seed)
    sentences = [draw.choices(["cat", "dog", "fox", "hen"], k=draw.randint(1, 15)) for _ in range(10)]
    index, vocabulary = index_of(map(" ".join, sentences), tmp_path)
    topics, slots = Counter(), Counter()
    for words in sentences:
        for place, word in enumerate(words):
            row = vocabulary.find(word) << 32
            topics.update(
                row | vocabulary.find(other) for at, other in enumerate(words) if 0 < abs(at - place) <= 10
            )
            for slot, offset in enumerate([-1, -2, 1, 2]):
                if -1 <= place + offset <= len(words):  # the break at either end is a context too
                    slots[row | (slot * 10_000 + index.words.index([*words, ""][place + offset]))] += 1
    found = [matrix.todok().items() for matrix in vectors.count_contexts(index, range(len(index)))]
    assert [{int(row) << 32 | int(column): n for (row, column), n in own} for own in found] == [topics, slots]


def test_softmax_regression(seed):
    draw = np.random.default_rng(seed)
    rows = (draw.random((30, 6)) * (draw.random((30, 6)) < 0.5)).astype(np.float32)
    classes, importance = draw.integers(0, 3, 30).astype(np.uint8), draw.random(30).astype(np.float32)
    weights, squares, shuffle = (
        np.zeros((6, 3)),
        np.full((6, 3), 0.3),
        np.random.default_rng(1),
    )
    for _ in range(regression._EPOCHS):
        for row in shuffle.permutation(np.arange(5, 30)):
            slopes = importance[row] * np.outer(
                rows[row], softmax(rows[row] @ weights) - np.eye(3)[classes[row]]
            )
            squares += slopes**2
            weights -= 0.6 * slopes / np.sqrt(squares)
    matrix, chosen = sparse.csr_array(rows), np.arange(5, 30)
    own = regression.SparseRows(matrix.indptr, matrix.indices, matrix.data)
    found = regression.fit_softmax(own, 6, chosen, classes, importance, 3, regression.Step(0.6, 0.3), 1)
    assert found == pytest.approx(weights, abs=1e-4)
    assert regression.log_odds(own, chosen, found) == pytest.approx(rows[5:] @ weights, abs=1e-3)


def test_softmax_regression_learns_a_rule_that_holds_for_new_rows(seed):
    draw = np.random.default_rng(seed)
    rows = sparse.csr_array((draw.random((3000, 30)) < 0.2).astype(np.float32))
    classes = (rows @ draw.normal(size=(30, 3))).argmax(axis=1).astype(np.uint8)
    own, importance = regression.SparseRows(rows.indptr, rows.indices, rows.data), np.ones(3000, np.float32)
    found = regression.fit_softmax(
        own, 30, np.arange(2000), classes, importance, 3, regression._CLUSTER_STEP, 1
    )
    assert np.mean((rows @ found).argmax(axis=1)[2000:] == classes[2000:]) > 0.9


def test_spelling_measures(seed):
    draw = random.Random(seed)
    keys = list(
        {
            " ".join("".join(draw.choices("aé", k=draw.randint(1, 3))) for _ in range(draw.randint(1, 3)))
            for _ in range(25)
        }
    )
    pairs = all_pairs(len(keys))
    for a, b, measures in zip(*pairs, Spellings(keys, keys).compare(pairs)[0], strict=True):
        short, long = sorted((keys[a], keys[b]), key=len)
        initials = iter(word[0] for word in long.split())
        expected = [
            max(size for size in range(len(short) + 1) if long.startswith(short[:size])) / len(short),
            max(size for size in range(len(short) + 1) if long.endswith(short[len(short) - size :]))
            / len(short),
            short.split()[0] == long.split()[0],
            short.split()[-1] == long.split()[-1],
            len(short) > 1 and short[0] == long[0] and all(letter in initials for letter in short),
        ]
        assert measures == pytest.approx(np.array(expected))


def test_the_same_edit_gets_the_same_mark(seed):
    stem, other = random.Random(seed).sample(["kind", "happy", "fair", "tidy", "able"], 2)
    keys = [stem, f"un{stem}", other, f"un{other}", f"{stem}un", "giraffe"]
    edits = Spellings(keys, keys).compare(Pairs(*np.array([[1, 3, 4, 5], [0, 2, 0, 0]], np.int32)))[1]
    assert edits.indptr.tolist() == [0, 1, 2, 3, 3]
    assert edits.indices[0] == edits.indices[1] != edits.indices[2]


def test_neighbour_lists(seed):
    draw = np.random.default_rng(seed)
    pairs, groups = all_pairs(40), draw.integers(0, 30, 40).astype(np.int32)
    scores, (offer_rarer, offer_commoner) = draw.integers(0, 99, 780), draw.random((2, 780)) < 0.7
    lists, order = NeighbourLists(groups), np.argsort(-scores, kind="stable")
    for rows in np.array_split(np.arange(780), 3):
        lists.offer(pairs.take(rows), scores[rows], offer_rarer[rows], offer_commoner[rows])
    for term, found in enumerate(lists.terms.tolist()):
        best = {}
        for row in order:
            if (pairs.rarer[row] == term and offer_commoner[row]) or (
                pairs.commoner[row] == term and offer_rarer[row]
            ):
                other = pairs.rarer[row] + pairs.commoner[row] - term
                best.setdefault(groups[other], other)
        assert found == [*best.values(), *[-1] * NEIGHBOURS][:NEIGHBOURS]


def test_ends_of_phrases(seed, tmp_path):
    words = random.Random(seed).choices(["cat", "dog", "the", ","], k=60)
    index, _ = index_of([" ".join(words)], tmp_path)
    places = np.flatnonzero(index.tokens)
    found = _ends_phrase(index.terms, index.is_function, np.column_stack([places, places]))
    assert found.tolist() == [following not in ("cat", "dog") for following in [*words[1:], ""]]


def test_leading_patterns(seed):
    draw = np.random.default_rng(seed)
    counts = draw.integers(1, 9, (40, 10)) * (draw.random((40, 10)) < 0.25)
    matrix, clusters = sparse.csr_array(counts.astype(np.float32)), draw.integers(0, 6, 10).astype(np.int32)
    support, relations = (
        draw.normal(size=(10, 2, 8)).astype(np.float32),
        draw.integers(0, 8, 20).astype(np.uint8),
    )
    codes, found_counts = _leading(matrix.indptr, matrix.indices, matrix.data, clusters, support, relations)
    for pair, relation in enumerate(relations):
        own = counts[2 * pair : 2 * pair + 2]
        best = {}
        for strength, order, pattern in sorted(
            ((support[p, o, relation] * own[o, p] ** 0.7, o, p) for o, p in np.argwhere(own)), reverse=True
        ):
            if strength > 0:
                best.setdefault(clusters[pattern], (2 * pattern + order, own[order, pattern]))
        found = [entry for entry in zip(codes[pair], found_counts[pair], strict=True) if entry[1]]
        assert found == list(best.values())[:LEADING_PATTERNS]
