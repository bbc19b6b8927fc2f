"""From documents to an index of terms that can be asked for the snippets of a pair."""
