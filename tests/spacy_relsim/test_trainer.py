import pytest

from spacy_relsim import RelsimError, train
from spacy_relsim.settings import Settings

TEXTS = ["A zorbic kinase (ZK) was found."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": Settings(theta=0.9)}, "Leave out --theta"),
        ({"settings": Settings(window=2), "holdout": [("a", "b")]}, "Leave out --holdout, --window"),
        ({"settings": Settings(lang="de")}, r"keeps its language \(en\)"),
        ({"workers": 1, "scheduler": "tcp://127.0.0.1:1"}, "Leave out --workers"),
    ],
)
def test_an_argument_that_would_have_no_effect_is_refused(toy, arguments, message):
    with pytest.raises(RelsimError, match=message):
        train(TEXTS, base=toy, **arguments)


@pytest.mark.parametrize(("min_count", "is_known"), [(2, True), (9, False)])
def test_a_base_takes_a_seed_and_limits_on_terms(toy, min_count, is_known):
    settings = Settings(seed=3, min_count=min_count, max_terms=500)
    model = train(["The vorp was found."] * 4, base=toy, settings=settings, workers=1)
    assert ("vorp" in model) == is_known


def test_an_error_names_python_s_argument(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RelsimError, match="the argument `work_dir`"):
        train(TEXTS, work_dir=tmp_path / "file")
