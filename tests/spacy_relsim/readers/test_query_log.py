import gzip

import openpyxl
import pytest

from spacy_relsim import RelsimError
from spacy_relsim.readers.query_log import read_query_log

SEARCHES = {"red sofa": 3, 'pipe, 3/4"': 1, "2 x 4": 2}
LINES = 'red sofa\n2 x 4\npipe, 3/4"\n\n red  sofa \nred sofa\n2 x 4\n'
PIPE = '"pipe, 3/4"""'


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_query_log(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("log.txt", LINES),
        ("log.csv", "\ufeffQuery\n" + LINES.replace('pipe, 3/4"', PIPE)),
        ("log.csv", f"query,count\nred sofa,3\n{PIPE},1\n2 x 4,2\nnever,0\nTotal,6\n"),
        ("log.csv", f"Top searches\n\nSearches;Search term\n3.0;red sofa\n1;{PIPE}\n;\n2;2 x 4\n"),
        (
            "log.csv",
            f"day,query,user id,count\nMo,red sofa,7,2\nTu,red sofa,8,1\nTu,{PIPE},9,1\nTu,2 x 4,9,2",
        ),
        ("log.txt", 'red sofa\t3\npipe, 3/4"\t1\n2 x 4\t2\n'),
        ("log", '      3 red sofa\n      2 2 x 4\n      1 pipe, 3/4"\n'),
        ("log.csv", f'"Top values of q.keyword","Count of records"\nred sofa,3\n{PIPE},1\n2 x 4,2'),
        (
            "log.csv",
            f"Search Term,Total Unique Searches\nred sofa,3\n{PIPE},1\n2 x 4,2\n,6\n\n"
            "Day Index,Total Unique Searches\n1/1/26,6\n",
        ),
        ("log", '   3 red sofa\n   2 2 x 4\n   1 pipe, 3/4"\n'),
        (
            "log.csv",
            "# ----------\n# Search terms, all users\n# ----------\n#\n# Start date: 20260101\n\n"
            f"Search term,Event count,Total users\nred sofa,3,2\n{PIPE},1,1\n2 x 4,2,1\n",
        ),
    ],
)
def test_a_log_gives_the_same_searches_however_it_is_written(tmp_path, name, text):
    assert read(tmp_path, name, text) == SEARCHES


def test_a_log_may_be_compressed_or_a_workbook(tmp_path):
    (tmp_path / "log.txt.gz").write_bytes(gzip.compress(LINES.encode("utf-16")))
    workbook = openpyxl.Workbook()
    for row in [("query", "count"), *SEARCHES.items()]:
        workbook.active.append(row)
    workbook.save(tmp_path / "log.xlsx")
    assert read_query_log(tmp_path / "log.txt.gz") == read_query_log(tmp_path / "log.xlsx") == SEARCHES


def test_numbers_in_queries_are_no_counts_and_counts_may_have_thousands(tmp_path):
    assert read(tmp_path, "a.txt", "36 inch door\n48 vanity") == {"36 inch door": 1, "48 vanity": 1}
    assert read(tmp_path, "a.txt", "2024 planner\n1500 watt") == {"2024 planner": 1, "1500 watt": 1}
    assert read(tmp_path, "b.csv", 'query,count\nsofa,"1,200"\nrug,2.500') == {"sofa": 1200, "rug": 2500}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "has no queries"),
        ("query,count\nsofa,many", "line 2: the count is no whole number"),
        ("query,count\nsofa,1\nsofa, red,2", "line 3: more cells"),
        ("ann,sofa\nbob,rug", "cannot tell which column"),
        ("query,hits\nsofa,3\nrug,4", "whether 'hits' counts searches"),
        ("query,clicks,impressions\nsofa,3,9\nrug,4,8", "whether 'clicks' or 'impressions' counts"),
        ("query,searches,count\nsofa,3,9\nrug,4,8", "'searches' and 'count' mean the same"),
        ("count\n3\n4", "has counts and no queries"),
        ('{"query": "sofa"}', "is JSON"),
    ],
)
def test_an_unclear_log_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(RelsimError, match=message):
        read(tmp_path, "log.csv", text)
