"""`relsim serve`: the expander over HTTP, and the page on which a team curates its synonyms."""
