"""Requests to Elasticsearch and OpenSearch, and what is remembered of the replies."""
