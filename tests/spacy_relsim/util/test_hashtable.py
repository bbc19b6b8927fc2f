import numpy as np
import pytest

from spacy_relsim.util.hashtable import MISSING, build_bloom_filter, build_table, row_of, rows_of_keys


@pytest.mark.parametrize("size", [0, 1, 50, 2000])
def test_it_answers_as_a_dict_does(size):
    keys = np.random.default_rng(size).permutation(4000)[:size] << 20
    table, expected = build_table(keys), {key: row for row, key in enumerate(keys.tolist())}
    assert all(row_of(table, key << 20) == expected.get(key << 20, MISSING) for key in range(4000))
    found = rows_of_keys(table, build_bloom_filter(keys), np.arange(4000) << 20)
    assert found.tolist() == [expected.get(key << 20, MISSING) for key in range(4000)]
