"""Input that is built to be costly, or that once got past a parser, ends under the cap."""

import io
import struct
import zipfile
from pathlib import Path

import pytest
from fuzz.harness import STORED, capped
from openpyxl import Workbook

from zeta_ros.calibration.board import Board
from zeta_ros.calibration.files import read_png
from zeta_ros.calibration.pose_table import read_poses
from zeta_ros.calibration.store import Calibration
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results import sheet
from zeta_ros.evaluation.results.report import build_report
from zeta_ros.learning.files import read_json
from zeta_ros.policy import wire
from zeta_ros.schema import load

HEADER, POSES = "policy,embodiment,task,score", "view,x,y,z,qx,qy,qz,qw"
CALIBRATION = (STORED / "home/rigs/ur5e_robotiq.calibrations/0001/calibration.yaml").read_text()
BOARD = (STORED / "home/board.yaml").read_text()
PARSERS = {
    "board.yaml": lambda path: load(Board, path),
    "calibration.yaml": lambda path: load(Calibration, path),
    "info.json": read_json,
    "message": lambda path: wire.unpack(path.read_bytes()),
    "poses.csv": read_poses,
    "scores.csv": lambda path: build_report([path]),
    "scores.xlsx": lambda path: build_report([path]),
    "view.png": read_png,
}


def workbook(rows, sheets=1):
    """With this XML below the header of each sheet."""
    book, plain, packed = Workbook(write_only=True), io.BytesIO(), io.BytesIO()
    for _ in range(sheets):
        book.create_sheet().append(HEADER.split(","))
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return packed.getvalue()


CASES = {
    "long file": ("board.yaml", lambda: "#" * 300_000, "limit of 256 kB"),
    "nesting": ("board.yaml", lambda: "[" * 100_000, "levels deep"),
    "aliases": ("board.yaml", lambda: "a: &a [1, 1]\nb: [*a, *a]", "aliases"),
    "tag": ("board.yaml", lambda: "a: 1\nb: !!bool maybe", "line 2 holds no valid bool"),
    "base 60": ("board.yaml", lambda: "a: " + "1:" * 200 + "1.0", "no valid float"),
    "escape": ("board.yaml", lambda: 'a: "\\UFFFFFFFF"', "not valid YAML"),
    "tiny marker": ("board.yaml", lambda: BOARD.replace("0.04", "1e-60"), "under 1 mm"),
    "lens": ("calibration.yaml", lambda: CALIBRATION.replace(" third:", " other:"), "lenses"),
    "distortion": ("calibration.yaml", lambda: CALIBRATION.replace("-0.055,", "0, 0,"), "OpenCV"),
    "far away": ("calibration.yaml", lambda: CALIBRATION.replace("[0.589", "[589."), "position"),
    "nested JSON": ("info.json", lambda: "[" * 100_000, "not valid JSON"),
    "nested message": ("message", lambda: b"\x91" * 100_000, "openpi format"),
    "claimed length": ("message", lambda: b"\xdd\xff\xff\xff\xff", "openpi format"),
    "dtype": (
        "message",
        lambda: wire.pack({b"__ndarray__": 1, b"data": b"", b"dtype": "(9,9"}),
        "openpi",
    ),
    "zeros": ("poses.csv", lambda: f"{POSES}\n{'0' * 130_000}a,0,0,0,0,0,0,0", "quaternion"),
    "wide and long": ("poses.csv", lambda: POSES + "," * 99_999 + "\n\na" * 50_000, "a number"),
    "long row": ("scores.csv", lambda: "," * 2_000_000, "limit of 1,000,000"),
    "row of lines": ("scores.csv", lambda: f'"{"a" * 999}\n",' * 1001, "limit of 1,000,000"),
    "zip bomb": (
        "scores.xlsx",
        lambda: workbook(b"<row>" + b"<c/>" * 10**6 + b"</row>"),
        "unpacks",
    ),
    "far rows": ("scores.xlsx", lambda: workbook(b'<row r="200000"/>', sheets=9), "250,000 rows"),
    "huge image": (
        "view.png",
        lambda: b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 10**5, 10**5),
        "limit of 3840x2160",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_with_its_cause(tmp_path, case):
    name, make, cause = CASES[case]
    content = make()
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with capped(), pytest.raises(ZetaError, match=cause):
        PARSERS[name](tmp_path / name)


def test_a_sheet_without_an_end_is_refused(monkeypatch):
    monkeypatch.setattr(sheet, "MAX_BYTES", 10**6)
    with capped(), pytest.raises(ZetaError, match="limit of 1 MB"):
        build_report([Path("/dev/zero")])
