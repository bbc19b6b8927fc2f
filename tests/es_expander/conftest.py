import pytest

from es_expander import Expander


@pytest.fixture(scope="session")
def expander_for(english):
    """Makes an expander for a live or in-memory index, patient enough for a busy machine."""

    def make(index, client=None, **options):
        return Expander(
            english,
            client=client or index.client,
            index=index.name,
            **{"timeout": 30, "fields": "*", **options},
        )

    return make
