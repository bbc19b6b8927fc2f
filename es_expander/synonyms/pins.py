"""The expander's `pin` and `block`, as further decisions."""

from collections.abc import Iterable, Mapping

from spacy_relsim import RelsimError
from spacy_relsim.decisions.rule import Rule, Verdict

Terms = Mapping[str, str | Iterable[str]]

ORIGIN = "option"
ANY_TERM = "*"  # which a block bars for a typed one


def pin_rules(pin: Terms | None, block: Terms | Iterable[str]) -> list[Rule]:
    if not isinstance(pin, Mapping | None):
        raise RelsimError('pin is no dict. Write it like pin={"sofa": ["couch"]}.')
    blocked = block if isinstance(block, Mapping) else dict.fromkeys(_listed(block), ANY_TERM)
    return [
        Rule(verdict, tuple(_listed([typed])), () if term == ANY_TERM else (term,), ORIGIN)
        for verdict, pairs in ((Verdict.PIN, pin or {}), (Verdict.BLOCK, blocked))
        for typed, terms in pairs.items()
        for term in _listed(terms)
        if term.strip()
    ]


def _listed(terms: str | Iterable[str]) -> list[str]:
    listed = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    if not all(isinstance(term, str) for term in listed):
        raise RelsimError(
            f'pin and block take terms, and got {terms!r}. Write them like ["couch", "settee"].'
        )
    return listed
