"""Damaged score sheets and sessions give a report or a refusal."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
from fuzz.damage import damaged_bytes, damaged_tree, damaged_zip
from fuzz.harness import STORED, fuzz
from openpyxl import Workbook

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.collect import collect
from zeta_ros.evaluation.results.comparison import compare
from zeta_ros.evaluation.results.export import csv_text, export_csv
from zeta_ros.evaluation.results.formats import FORMATS
from zeta_ros.evaluation.results.page import write_page
from zeta_ros.evaluation.results.report import build_report

EXPORT = (STORED / "expected/export.csv").read_bytes()
TYPED = [
    ["Week 3"],
    ["Policy", "Robot", "Task", "Run", "Trial", "Score", "Progress (%)"],
    ["a", "humanoid", "open_fryer", "x", 1, 0.5],
    ["b", "humanoid", "open_fryer", "x", 1, 1],
    ["a", "UR5e UMI", "open_fryer", "y", None, None, 87.5],
]


def report_on(path, folder):
    """Whatever is accepted can be laid out, and a sheet's export gives the same report."""
    report = build_report([path], merge=True)
    compare(report.rows)
    for lay_out in FORMATS.values():
        lay_out(report).encode()
    (folder / "again.csv").write_bytes(export_csv(collect([path])).encode())
    if path.suffix == ".sqlite":
        write_page(report, folder / "report.html", 1e6)
        return
    try:
        again = build_report([folder / "again.csv"], merge=True)
    except ZetaError as error:
        pytest.fail(f"The export does not read back: {error}")
    assert again.as_json() == report.as_json()


def reporter(path):
    def parse(content):
        path.write_bytes(content)
        report_on(path, path.parent)

    return parse


def damaged_csv(sample):
    rows = list(csv.reader(io.StringIO(sample.decode())))
    tables = damaged_tree(rows).filter(lambda rows: all(isinstance(it, list) for it in rows))
    return damaged_bytes(sample) | tables.map(lambda rows: csv_text(rows).encode())


@pytest.mark.parametrize("sample", [EXPORT, csv_text(TYPED).encode()], ids=["export", "typed"])
def test_csv(tmp_path, sample):
    fuzz(reporter(tmp_path / "scores.csv"), sample, damaged_csv, 40)


def test_xlsx(tmp_path):
    book, file = Workbook(), io.BytesIO()
    for row in TYPED:
        book.active.append(row)
    book.active["F3"].number_format = "0%"
    book.save(file)
    parse = reporter(tmp_path / "scores.xlsx")
    fuzz(parse, file.getvalue(), lambda sample: damaged_bytes(sample) | damaged_zip(sample), 25)


def test_session_file(stored):
    file = stored / "sessions/comparison/policy_1/session.sqlite"
    fuzz(reporter(file), file.read_bytes(), damaged_bytes, 10)


@pytest.mark.parametrize("table", ["session", "attempts", "verdicts"])
def test_session_rows(stored, table):
    file = stored / "sessions/demo/franka_robotiq_open_fryer/session.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("PRAGMA ignore_check_constraints = ON")
        sample = [
            [json.loads(cell) if str(cell).startswith("{") else cell for cell in row]
            for row in connection.execute(f"SELECT * FROM {table}")
        ]

        def parse(rows):
            try:
                with connection:
                    connection.execute(f"DELETE FROM {table}")
                    for row in rows:
                        cells = [json.dumps(it) if isinstance(it, dict) else it for it in row]
                        marks = ",".join("?" * len(cells))
                        connection.execute(f"INSERT INTO {table} VALUES ({marks})", cells)
            except (sqlite3.Error, TypeError, OverflowError):
                return  # No file can hold these rows.
            report_on(file, stored)

        fuzz(parse, sample, damaged_tree, 8)
