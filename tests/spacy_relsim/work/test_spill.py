import numpy as np
from scipy import sparse

from spacy_relsim.work import spill

LARGE = np.arange(600_000).reshape(-1, 3)


def test_a_value_comes_back_as_it_was(tmp_path):
    matrix = sparse.random_array((50, 9), density=0.3, format="csr", rng=0)
    spill.save(tmp_path / "a", {"large": LARGE, "turned": LARGE.T, "empty": LARGE[:0], "matrix": matrix})
    value = spill.load(tmp_path / "a")
    spill.release()
    assert np.array_equal(value["large"], LARGE) and np.array_equal(value["turned"], LARGE.T)
    assert value["empty"].shape == (0, 3) and (value["matrix"] != matrix).nnz == 0
    assert not value["large"].flags.writeable


def test_a_task_names_the_files_of_its_arrays_and_does_not_copy_them(tmp_path):
    spill.save(tmp_path / "a", LARGE)
    part = spill.load(tmp_path / "a")[::-2, 1:]
    spill.save(tmp_path / "task", lambda row: part[row], by_reference=True)
    assert (tmp_path / "task").stat().st_size < 5000
    assert np.array_equal(spill.load(tmp_path / "task")(slice(None)), LARGE[::-2, 1:])
