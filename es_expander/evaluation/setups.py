"""The ways to set up an expander that are worth comparing on a collection."""

from collections.abc import Iterator
from typing import Any

from spacy_relsim import Model, train
from spacy_relsim.scoring.topics import Encoder

from ..expander import RANKINGS
from .beir import Collection


def setups(
    collection: Collection, packaged: Model, model: Model | None, encoder: Encoder | None
) -> Iterator[tuple[str, Model, dict[str, Any]]]:
    """Each one's name, model and options. Without a `model`, models are trained on the collection."""
    for ranking in RANKINGS:
        yield f"packaged, {ranking}", packaged, {"ranking": ranking}
    yield "packaged, relax", packaged, {"relax": True}
    name = "your model"
    if model is None:
        name, model = "trained", _trained(collection, packaged, None)
        if encoder:
            yield name, model, {}
            name, model = "distilled", _trained(collection, packaged, encoder)
    yield name, model, {}
    yield f"{name}, relax", model, {"relax": True}
    if encoder:
        yield f"{name}, encoder", model, {"encoder": encoder}
        yield f"{name}, encoder, relax", model, {"encoder": encoder, "relax": True}


def _trained(collection: Collection, base: Model, encoder: Encoder | None) -> Model:
    return train((text for _, text in collection.documents()), base=base, encoder=encoder)
