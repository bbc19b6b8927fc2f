"""The query DSL, mappings and hits, as typed values. Nothing here asks a server."""
