"""Splits a clause as the server does: into groups of fields, and in each group one slot a token."""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..backend.lookups import Token
from ..backend.probes import Counts, Probe
from ..dsl.clauses import Clause
from ..dsl.schema import Field, Schema

_RUN = re.compile(r"\S+")
_PLAIN_WORD = re.compile(r"\W*([a-zà-öø-ɏͰ-ӿ]+|\d+)\W*")  # one token under any usual tokenizer


class Alternative(NamedTuple):
    """A term that may fill a slot in place of the typed word."""

    text: str
    field: str | None  # a phrase is searched field by field, and a word in the whole group
    boost: float
    slop: int = 0  # of a phrase
    parts: tuple[bool, ...] = ()  # those of a typed compound that it holds, if it is not the whole
    is_one_enough: bool = False


class Slot(NamedTuple):
    """One token of the typed text. `operator` and `minimum_should_match` count slots."""

    text: str
    start: int
    end: int
    may_be_dropped: bool = False
    alternatives: tuple[Alternative, ...] = ()


class Group(NamedTuple):
    """Fields that the server searches as one, and the slots that their analyzer makes of the text."""

    clause: Clause
    boosts: dict[str, float]
    fields: dict[str, Field]
    open_fields: tuple[str, ...]  # those in which added terms are searched
    analyzer: str | None
    options: str  # of every probe
    slots: list[Slot]
    is_guessed: bool = True  # the slots are the text split at spaces, until the index confirms them

    def with_slots(self, slots: list[Slot] | None) -> "Group":
        return self._replace(slots=slots or [], is_guessed=False)

    def probe(self, kind: str, field: str, text: str = "") -> Probe:
        """A count in one of the fields, with the clause's analyzer."""
        return Probe(kind, field, text, self.clause.nested_path, self.options)

    def typed_probe(self, field: str, text: str) -> Probe:
        """A fuzzy word scores as its commonest variant does, so that is what a synonym must stay under."""
        probe = self.probe("all", field, text)
        fuzzy = self.clause.fuzzy
        return probe._replace(options=json.dumps(json.loads(self.options) | fuzzy)) if fuzzy else probe


def probe_options(clause: Clause) -> str:
    """What a count needs to analyse its text as the clause does."""
    return json.dumps({"analyzer": clause.analyzer}) if clause.analyzer else "{}"


def groups_of(
    clause: Clause, schema: Schema, open_fields: Collection[str], cuts: Collection[int] = ()
) -> list[Group]:
    """The clause's groups that have any of `open_fields`. At `cuts` a word ends though no space follows."""
    members: dict[tuple[str | None, str], dict[str, float]] = {}
    for name, boost in schema.text_fields(clause.fields).items():
        analyzer = clause.analyzer or schema.field(name).analyzer
        if clause.type == "combined_fields":
            key = next(iter(members), (analyzer, ""))
        else:
            key = analyzer, "" if clause.type == "cross_fields" and analyzer else name
        members.setdefault(key, {})[name] = boost
    options, slots = probe_options(clause), _runs(clause.text, () if clause.counts_tokens else cuts)
    return [
        Group(clause, boosts, {name: schema.field(name) for name in boosts}, opened, analyzer, options, slots)
        for (analyzer, _), boosts in members.items()
        if (opened := tuple(name for name in boosts if name in open_fields))
    ]


def analysed_slots(text: str, tokens: list[Token]) -> list[Slot] | None:
    """From `_analyze`. None where the analyzer keeps the whole text as one token.

    Tokens that overlap, as word delimiters and synonym rules make them, are one slot, as they are one
    clause to the server.
    """
    spans = sorted(set(tokens))
    if len(spans) == 1 and len(text[spans[0].start : spans[0].end].split()) > 1:
        return None
    merged: list[Token] = []
    for token in spans:
        if merged and (token.start < merged[-1].end or token.position <= merged[-1].position):
            start, end, position = merged.pop()
            token = Token(start, max(end, token.end), max(position, token.position))
        merged.append(token)
    return [Slot(text[start:end], start, end) for start, end, _ in merged]


def assumed_slots(
    group: Group, stop_words: Collection[str] | None, doubtful: Collection[str]
) -> list[Slot] | None:
    """Without a server. None where the clause counts tokens and their number is in doubt.

    Where the analyzer's `stop_words` are unknown, it may drop the `doubtful` ones.
    """
    clause, slots = group.clause, []
    for run in group.slots:
        plain = _PLAIN_WORD.fullmatch(run.text.lower())
        is_doubtful = not plain or (stop_words is None and plain[1] in doubtful)
        if is_doubtful and clause.counts_tokens:
            return None
        if not (plain and stop_words and plain[1] in stop_words):
            slots.append(Slot(run.text, run.start, run.end, may_be_dropped=True))
    return slots


def slot_probes(group: Group) -> Iterator[Probe]:
    """Searches that reveal what `probed_slots` needs of the analyzer."""
    clause = group.clause
    for field in group.fields:
        yield group.probe("any", field, clause.text)
        for run in group.slots:
            yield group.probe("all", field, run.text)
            yield group.probe("all, or dropped", field, run.text)
            if clause.counts_tokens:
                yield group.probe("one token", field, run.text)


def probed_slots(group: Group, counts: Counts) -> list[Slot] | None:
    """From the counts of `slot_probes`. None where they do not show how the text is split."""

    def count(kind: str, text: str) -> int:
        return sum(counts[group.probe(kind, field, text)] for field in group.fields)

    clause, slots = group.clause, []
    for run in group.slots:
        found = count("all", run.text)
        if found > count("any", clause.text):
            return None  # the analyzer does not split at spaces
        if count("all, or dropped", run.text) > found:
            continue
        if clause.counts_tokens and not (
            count("one token", run.text) == found if found else _PLAIN_WORD.fullmatch(run.text.lower())
        ):
            return None
        slots.append(run)
    return slots


def _runs(text: str, cuts: Collection[int]) -> list[Slot]:
    slots = []
    for match in _RUN.finditer(text):
        start, end = match.span()
        for cut in sorted(cut for cut in cuts if start < cut < end):
            if any(map(str.isalnum, text[start:cut])) and any(map(str.isalnum, text[cut:end])):
                slots.append(Slot(text[start:cut], start, cut))
                start = cut
        slots.append(Slot(text[start:end], start, end))
    return slots
