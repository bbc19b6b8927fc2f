"""Query expansion for Elasticsearch and OpenSearch."""

from .backend.scroll import index_texts
from .backend.transport import ClientMismatchError
from .expander import AsyncExpander, Expander
from .rewriters.query import Addition, Expansion

__all__ = ["Addition", "AsyncExpander", "ClientMismatchError", "Expander", "Expansion", "index_texts"]
