import clinic
import numpy as np
import pytest
import spacy

from spacy_relsim import RelsimError, UnknownTermWarning
from spacy_relsim.live.classify_snippets import SnippetClassifier
from spacy_relsim.measures.untrained import term_pages
from spacy_relsim.patterns.relational import USES_PER_PAGE, chances
from spacy_relsim.sources.text_index import TextSource


@pytest.fixture(scope="module")
def source():
    return TextSource.of(clinic.documents())


def test_a_source_supplies_the_evidence_that_the_model_lacks(english, source):
    scorer = english.with_source(source)
    assert scorer.score("flexamine", "dorvitol") == scorer.score("dorvitol", "flexamine") >= english.threshold
    assert scorer.score("flexamine", "brantocin") < 0.5
    explanation = scorer.explain("flexamine", "dorvitol")
    assert (explanation.basis, explanation.relation) == ("source", "synonym")
    assert "flexamine" in explanation.quotes[0] and explanation.quotes[0] in str(explanation)
    assert any("also" in text for text, _ in explanation.patterns)
    assert all(text.index("X") < text.index("Y") for text, _ in explanation.patterns)
    assert scorer.score("cheap", "expensive") == english.score("cheap", "expensive")
    with pytest.warns(UnknownTermWarning):
        assert scorer.score("flexamine", "qzx") == 0


def test_each_pipeline_has_its_own_source_and_measure(english, source, tmp_path):
    plain, measured = spacy.blank("en"), spacy.blank("en")
    plain.add_pipe("relsim").attach(source)
    pipe = measured.add_pipe("relsim", config={"measure": "relational"})
    with pytest.raises(RelsimError, match="needs a source"):
        measured("flexamine")
    pipe.attach(source)
    default, eq3 = (nlp("flexamine")[0]._.relsim("dorvitol") for nlp in (plain, measured))
    assert 0.7 <= default < 1 and 0 < eq3 != default
    # The measure asks the source for the terms' pages, and an explanation estimates them from the model.
    explained = plain("flexamine")[0]._.relsim_explain("dorvitol").relational_score
    asked = chances(term_pages(source, [("flexamine", "dorvitol")]))[0]
    estimated = chances(np.full((1, 2), SnippetClassifier(english).count("flexamine") / USES_PER_PAGE))[0]
    assert eq3 / (1 - eq3) * asked == pytest.approx(explained / (1 - explained) * estimated, rel=1e-4)
    measured.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    loaded.get_pipe("relsim").attach(source)
    assert loaded("flexamine")[0]._.relsim("dorvitol") == eq3
