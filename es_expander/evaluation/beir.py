"""A test collection in the BEIR layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy_relsim import RelsimError
from spacy_relsim.readers.files import COMPRESSED_SUFFIXES
from spacy_relsim.readers.jsonl import read_records
from spacy_relsim.readers.tables import MAX_ROW_CHARS, as_number, read_cells

_HEADINGS = ({"queryid", "qid"}, {"corpusid", "docid"}, {"score", "relevance", "grade"})


@dataclass(frozen=True)
class Collection:
    """Documents, queries, and the grade of each judged document for each query."""

    corpus: Path
    queries: dict[str, str]  # those with a relevant document
    judgements: dict[str, dict[str, int]]

    def documents(self) -> Iterator[tuple[str, str]]:
        """Each one's id and text."""
        return read_texts(self.corpus)


def read_collection(folder: Path, split: str = "test") -> Collection:
    """The collection in a folder, with the judgements of one split."""
    corpus, query_file, qrels = (
        _find(folder, n) for n in ("corpus.jsonl", "queries.jsonl", f"qrels/{split}.tsv")
    )
    judgements = {query: own for query, own in _read_judgements(qrels).items() if max(own.values()) > 0}
    texts = dict(read_texts(query_file))
    if not judgements:
        raise RelsimError(f"{qrels} judges no document relevant. Add rows of query-id, corpus-id and score.")
    if missing := sorted(judgements.keys() - texts.keys()):
        raise RelsimError(
            f"{qrels} judges the query {missing[0]!r}, which {query_file} lacks. Check the ids."
        )
    return Collection(corpus, {query: texts[query] for query in judgements}, judgements)


def _find(folder: Path, name: str) -> Path:
    for suffix in ("", *sorted(COMPRESSED_SUFFIXES)):
        if (path := folder / (name + suffix)).is_file():
            return path
    raise RelsimError(f"{folder} has no {name}. Name a folder with corpus.jsonl, queries.jsonl and qrels/.")


def read_texts(path: Path) -> Iterator[tuple[str, str]]:
    """The id and text of each line."""
    seen = set()
    for record in read_records(path):
        key = record.fields.get("_id", record.fields.get("id"))
        if not isinstance(key, str | int) or key == "":
            raise record.error('no "_id". Give each line one.')
        if str(key) in seen:
            raise record.error(f"the id {key!r} was used before. Give each line its own.")
        seen.add(str(key))
        if (texts := record.texts("text")) is None:
            raise record.lacks("text")
        yield str(key), " ".join([*(record.texts("title") or ()), *texts])


def _read_judgements(path: Path) -> dict[str, dict[str, int]]:
    rows = [(number, cells) for number, cells in read_cells(path, MAX_ROW_CHARS) if any(cells[1:])]
    places = [0, 1, 2]
    for index, (_, cells) in enumerate(rows[:20]):
        headings = ["".join(filter(str.isalpha, cell.casefold())) for cell in cells]
        found = [place for known in _HEADINGS for place, heading in enumerate(headings) if heading in known]
        if len(found) == len(_HEADINGS):
            places, rows = found, [row for row in rows[index:] if row[1] != cells]
            break
    else:
        places = [0, 2, 3] if rows and len(rows[0][1]) == 4 else places  # TREC's have an unused column
    judgements: dict[str, dict[str, int]] = {}
    for number, cells in rows:
        query, document, grade = (cells[place] if place < len(cells) else "" for place in places)
        if not query or not document or (value := as_number(grade)) is None or value % 1:
            raise RelsimError(f"{path}, line {number}: give a query-id, a corpus-id and a whole score.")
        judgements.setdefault(query, {})[document] = int(value)
    return judgements
