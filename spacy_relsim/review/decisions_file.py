"""A decisions file that several people and programs change, some of them by hand."""

from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from threading import RLock

from ..decisions.changes import Change
from ..decisions.lines import HEADER, MAX_LINES, Line, line_of, parse_lines
from ..decisions.overlay import Decisions
from ..decisions.rule import Rule
from ..errors import RelsimError
from ..readers.files import read_lines
from ..util.atomic import locked, replacing, stamp_of


def read_decision_lines(path: Path, known: Mapping[str, Rule | None] | None = None) -> list[Line]:
    """`known` are lines that were parsed before."""
    texts = [line.rstrip("\r\n") for _, line in islice(read_lines(path), MAX_LINES + 1)]
    if len(texts) > MAX_LINES:
        raise RelsimError(f"{path} has over {MAX_LINES:,} lines. Remove some.")
    return parse_lines(texts, str(path), known or {})


class DecisionsFile:
    """Threads can share one. Comments and the order of lines are kept."""

    def __init__(self, path: Path, first: Decisions) -> None:
        """`first` hold until the file exists, and are then its first lines."""
        self.path, self.decisions = path.expanduser().absolute(), first
        self._lines: list[Line] = [(HEADER, None), *((line_of(rule), rule) for rule in first)]
        self._stamp: object = None
        self._lock = RLock()

    def read(self) -> Decisions:
        """What the file now holds. If it has a fault, this raises, and `decisions` stay as they were."""
        with self._lock:
            if (stamp := stamp_of(self.path)) != self._stamp:
                lines = read_decision_lines(self.path, dict(self._lines))
                rules, old = dict.fromkeys(rule for _, rule in lines if rule), self.decisions
                added, removed = [one for one in rules if one not in old], set(old).difference(rules)
                self.decisions, self._lines, self._stamp = old.changed(added, removed), lines, stamp
            return self.decisions

    def change(self, plan: Callable[[Decisions], Change], like: Path | None = None) -> Change:
        """Saves what `plan` makes of the latest decisions. A new file gets the permissions of `like`."""
        path = self.path.resolve()  # a link stays one
        with self._lock, locked(path.with_name(f".{path.name}.lock"), self.path):
            change = plan(self.read())
            if change.added or change.removed or (self.decisions and not self._stamp):
                removed = set(change.removed)
                lines = [line for line in self._lines if line[1] not in removed] if removed else self._lines
                lines = [*(lines or [(HEADER, None)]), *((line_of(rule), rule) for rule in change.added)]
                with replacing(path, like) as file:
                    file.write("".join([f"{text}\n" for text, _ in lines]).encode())
                self.decisions = self.decisions.changed(change.added, removed)
                self._lines, self._stamp = lines, stamp_of(path)
            return change
