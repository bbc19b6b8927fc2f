from collections import Counter

import numpy as np
import pytest

from spacy_relsim.work import Work, merging
from spacy_relsim.work.merging import Tallies, add_up, highest, keys_where

pytestmark = pytest.mark.parametrize("seed", range(5))


@pytest.mark.parametrize("width", [(), (2,)])
def test_tallies_add_up_across_parts(seed, width, tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "_ROWS_PER_MERGE", 20)
    draw, work = np.random.default_rng(seed), Work(tmp_path)
    parts = [draw.integers(-9, 9, (size, *width)) << 30 for size in (200, 0, 300, 1)]
    tallies = work.each("parts", (Tallies.of(*add_up(keys, np.full((len(keys), 1), 100))) for keys in parts))
    counts = Counter(str(key.tolist()) for keys in parts for key in keys)
    found = keys_where("merge", tallies, lambda keys, totals: totals[:, 0] % 300 == 0, work)
    assert sorted(map(str, found.tolist())) == sorted(key for key, count in counts.items() if count % 3 == 0)


@pytest.mark.parametrize("count", [1, 7, 100, 999])
def test_the_highest_are_those_of_a_stable_sort(seed, count):
    priorities = np.random.default_rng(seed).integers(0, 30, 400).astype(float)
    parts = zip(np.array_split(np.arange(400), 23), np.array_split(priorities, 23), strict=True)
    assert highest(parts, count)[0].tolist() == sorted(np.argsort(-priorities, kind="stable")[:count])
