import numpy as np
import pytest

from spacy_relsim.embeddings.space import unit
from spacy_relsim.model.packed_vectors import PackedVectors


@pytest.mark.parametrize("width", [6, 64, 191])
def test_each_value_comes_back_as_the_nearest_of_four_levels(width):
    vectors = unit(np.random.default_rng(0).standard_normal((300, width)) * np.linspace(2, 1, width))
    packed = PackedVectors.of(vectors)
    levels = np.array([-1.510, -0.4528, 0.4528, 1.510])[:, None, None] * packed.scales
    nearest = np.take_along_axis(levels, np.abs(levels - vectors).argmin(axis=0)[None], axis=0)[0]
    restored = packed.rows(np.arange(300))
    assert np.allclose(restored, nearest, atol=1e-6) and np.vecdot(unit(restored), vectors).mean() > 0.93
