"""Query expansion for Elasticsearch and OpenSearch that loses no hit."""

from .clients import ClientMismatchError
from .expander import AsyncExpander, Expander
from .expansion import Addition, Expansion
from .scan import index_texts

__all__ = ["Addition", "AsyncExpander", "ClientMismatchError", "Expander", "Expansion", "index_texts"]
