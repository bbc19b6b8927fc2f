import time

import numpy as np
import psutil
import pytest

from spacy_relsim import RelsimError
from spacy_relsim.work import spill
from spacy_relsim.work.memory import Budget, guarded, parse_limit

SIZE = 200_000_000


def resident():
    return psutil.Process().memory_info().rss


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


@pytest.mark.parametrize("text", ["2GB", " 2 gb", "2G", "2000MB", "2.0GB", ".002TB", 2 * 10**9])
def test_a_limit_may_be_written_in_many_ways(text):
    assert parse_limit(text) == 2 * 10**9 < parse_limit("2GiB")


@pytest.mark.parametrize(
    ("text", "cause"), [("4", "unit"), ("lots", "unit"), ("-2GB", "unit"), ("300MB", "1GB")]
)
def test_a_bad_limit_is_explained(text, cause):
    with pytest.raises(RelsimError, match=cause):
        parse_limit(text)


def test_a_low_limit_means_fewer_workers():
    assert [Budget(limit).max_workers(8) for limit in (10**9, 2 * 10**9, 10**11, None)] == [1, 2, 8, 8]


def test_spilled_pages_leave_the_process_near_the_limit(tmp_path):
    spill.save(tmp_path / "ones", np.ones(SIZE, np.uint8))
    array = spill.load(tmp_path / "ones")
    assert array.max() == 1
    budget = Budget(resident() - SIZE // 2)
    with guarded(budget):
        assert soon(lambda: resident() < budget.limit)
    budget.check()
    assert array.min() == 1


def test_what_cannot_spill_stops_the_run():
    budget = Budget(SIZE // 2)
    with guarded(budget):
        ballast = np.ones(SIZE, np.uint8)
        assert soon(lambda: budget.excess > ballast.nbytes // 2)
    with pytest.raises(RelsimError, match="Raise --memory-limit"):
        budget.check()
