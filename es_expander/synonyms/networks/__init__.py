"""The networks that decide what is added."""

from functools import cache
from pathlib import Path

from spacy_relsim.util.network import Network, read_network

FOLDER = Path(__file__).parent


@cache
def network(name: str) -> Network:
    return read_network(FOLDER / f"{name}.json")
