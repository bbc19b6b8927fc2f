"""The `relsim_ruler` pipe, which labels the synonyms of its patterns as spaCy's SpanRuler labels patterns."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..api import Model, load, name_for
from ..errors import RelsimError
from ..util.atomic import write_text
from .pipe import Relsim, warn_of_other_language
from .saving import load_model, save_model
from .synonym_matcher import SynonymMatcher

MAX_PATTERNS, MAX_PATTERN_CHARS = 50_000, 200
_PATTERNS, _MODEL = "patterns.json", "model"


@Language.factory(
    "relsim_ruler",
    assigns=["doc.spans"],
    default_config={
        "model": None,
        "decisions": None,
        "threshold": None,
        "context": True,
        "spans_key": "relsim",
        "annotate_ents": False,
        "overwrite": True,
    },
)
def make_relsim_ruler(
    nlp: Language,
    name: str,
    model: str | None,
    decisions: str | None,
    threshold: float | None,
    context: bool,
    spans_key: str | None,
    annotate_ents: bool,
    overwrite: bool,
) -> "RelsimRuler":
    return RelsimRuler(nlp, model, threshold, context, spans_key, annotate_ents, overwrite, decisions)


class RelsimRuler:
    """Without a `path`, it uses the model of the pipeline's relsim pipe, or else that of its language."""

    def __init__(
        self,
        nlp: Language,
        path: str | None = None,
        threshold: float | None = None,
        context: bool = True,
        spans_key: str | None = "relsim",
        annotate_ents: bool = False,
        overwrite: bool = True,
        decisions: str | None = None,
    ) -> None:
        if threshold is not None and not 0.45 <= threshold <= 1:
            raise RelsimError(f"The threshold is {threshold}. Choose a score from 0.45 to 1.")
        _set_extensions()
        self._nlp, self._path, self._threshold, self._use_context = nlp, path, threshold, context
        self.spans_key, self.annotate_ents, self.overwrite = spans_key, annotate_ents, overwrite
        self._patterns: list[dict[str, str]] = []
        self._model: Model | None = None
        self._decisions = decisions
        self._has_own_model = path is not None or decisions is not None
        self._matcher: tuple[Model, SynonymMatcher] | None = None

    @property
    def scorer(self) -> Model:
        pipes = (pipe for _, pipe in self._nlp.components if isinstance(pipe, Relsim))
        shared = next(pipes, None) if self._path is None else None
        if shared and not self._has_own_model:
            return shared.scorer
        if self._model is None:
            model = shared.scorer if shared else load(self._path or name_for(self._nlp.lang))
            self._model = model if self._decisions is None else model.with_decisions(self._decisions)
        return self._model

    @property
    def patterns(self) -> list[dict[str, str]]:
        return [dict(pattern) for pattern in self._patterns]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({pattern["label"] for pattern in self._patterns}))

    def __len__(self) -> int:
        return len(self._patterns)

    def add_patterns(self, patterns: Iterable[Mapping[str, str]]) -> None:
        """Each has a `label`, a `pattern` that is a word or phrase, and optionally an `id`."""
        added = list(map(_checked, [patterns] if isinstance(patterns, Mapping) else patterns))
        if len(self) + len(added) > MAX_PATTERNS:
            raise RelsimError(f"A ruler takes at most {MAX_PATTERNS:,} patterns. Share them among several.")
        self._patterns, self._matcher = self._patterns + added, None

    def clear(self) -> None:
        self._patterns, self._matcher = [], None

    def __call__(self, doc: Doc) -> Doc:
        model = self.scorer
        if self._matcher is None or self._matcher[0] is not model:
            warn_of_other_language(model, self._nlp.lang)
            texts, threshold = [one["pattern"] for one in self._patterns], self._threshold or model.threshold
            self._matcher = model, SynonymMatcher(model, texts, threshold, self._use_context)
        best: dict[tuple[int, int, str], tuple[float, int]] = {}
        for start, end, number, score in self._matcher[1](doc):
            key = start, end, self._patterns[number]["label"]
            best[key] = max(best.get(key, (0, 0)), (score, -number))
        spans = []
        for (start, end, label), (score, number) in sorted(best.items()):
            pattern = self._patterns[-number]
            spans.append(span := Span(doc, start, end, label, span_id=pattern.get("id", "")))
            doc.user_data.setdefault(_matches_key(span), {})[label] = score, pattern["pattern"]
        if self.spans_key:
            kept = [] if self.overwrite else list(doc.spans.get(self.spans_key, ()))
            doc.spans[self.spans_key] = kept + spans
        if self.annotate_ents:
            by_score = sorted(spans, key=lambda span: -span._.relsim_score)
            doc.set_ents(filter_spans([*by_score, *(() if self.overwrite else doc.ents)]))
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        write_text(Path(path, _PATTERNS), json.dumps(self._patterns, ensure_ascii=False, indent=1))
        if self._has_own_model:
            save_model(self.scorer, Path(path, _MODEL), self._decisions)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "RelsimRuler":
        own = Path(path, _MODEL)
        self._model = load_model(own, self._decisions) if self._has_own_model and own.exists() else None
        self.clear()
        self.add_patterns(json.loads(Path(path, _PATTERNS).read_bytes()))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps([self._patterns, self._has_own_model and self.scorer.to_bytes()])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "RelsimRuler":
        patterns, model = srsly.msgpack_loads(data)
        if model:
            self._has_own_model, self._model = True, Model.from_bytes(model)
        self.clear()
        self.add_patterns(patterns)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_matcher": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        _set_extensions()
        vars(self).update(state)


def _checked(pattern: Mapping[str, str]) -> dict[str, str]:
    is_whole = isinstance(pattern, Mapping) and {"label", "pattern"} <= set(pattern) <= {
        "label",
        "pattern",
        "id",
    }
    if not is_whole or not all(isinstance(value, str) and value.strip() for value in pattern.values()):
        raise RelsimError(
            f"{str(pattern)[:80]} is no pattern. Give a list like "
            "[{'label': 'REFUND', 'pattern': 'refund'}]. Token patterns are for spaCy's span_ruler."
        )
    if len(pattern["pattern"]) > MAX_PATTERN_CHARS:
        raise RelsimError(f"A pattern has over {MAX_PATTERN_CHARS} characters. Give a word or a phrase.")
    return dict(pattern)


def _matches_key(span: Span) -> Any:
    """spaCy keeps a span's extensions by its place alone, and several labels may match there."""
    return "._.", "relsim_matches", span.start_char, span.end_char


def _match(span: Span) -> tuple[float | None, str | None]:
    return span.doc.user_data.get(_matches_key(span), {}).get(span.label_, (None, None))


def _score(span: Span) -> float | None:
    return _match(span)[0]


def _pattern(span: Span) -> str | None:
    return _match(span)[1]


def _set_extensions() -> None:
    Span.set_extension("relsim_score", getter=_score, force=True)
    Span.set_extension("relsim_pattern", getter=_pattern, force=True)


_set_extensions()
