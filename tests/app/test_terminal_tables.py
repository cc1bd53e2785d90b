import sys

import duckdb
import polars as pl

from blackspot.app.cli.tables import SHOWN_ROWS, frame_text, relation_text


def test_numbers_stand_right_and_wide_letters_count_double():
    sql = (
        "select * from (values ('中山路', 1.50, interval 1 month), ('a' || chr(27), 120.00, null)) t(street, km, open)"
    )
    header, _, *rows = relation_text(duckdb.sql(sql)).split("\n")
    assert [header, *rows] == ["street    km   open", "中山路   1.5   1 month", "a?       120"]


def test_an_endless_query_shows_its_first_rows_in_order():
    *lines, last = relation_text(duckdb.sql("from range(1_000_000_000_000)")).split("\n")[2:]
    assert list(map(int, lines)) == list(range(SHOWN_ROWS))
    assert "--format csv" in last


def test_a_terminal_gets_long_text_folded_and_numbers_whole(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    words = ["lost", "load"] * 12
    lines = frame_text(pl.DataFrame({"reason": [" ".join(words)], "rows": [123456789012345]})).split("\n")
    assert max(map(len, lines)) <= 40
    cells = " ".join(lines[2:]).split()
    cells.remove("123456789012345")
    assert cells == words
