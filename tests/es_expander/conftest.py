import pytest

from es_expander import Expander
from es_expander.synonyms import solr_rules


@pytest.fixture(scope="session")
def expander_for(english):
    """Makes an expander for a live or in-memory index, patient enough for a busy machine."""

    def make(index, client=None, **options):
        return Expander(
            english, client=client or index.client, index=index.name, **{"timeout": 30, **options}
        )

    return make


@pytest.fixture
def small_export(monkeypatch):
    """The export of the commonest words and a few more, since all of English takes ten seconds."""
    every = solr_rules._plain_words
    monkeypatch.setattr(solr_rules, "_plain_words", lambda model: [*every(model)[:600], "car", "sofa"])
