"""Follows the README and the tutorial in a real shell, as a reader would."""

import os
import re
from pathlib import Path

import pexpect
import pytest
from browser import Evaluator, chromium

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.S | re.M)
FILE_NAME = re.compile(r"(?:#|<!--) (\w+\.\w+)")
NUMBER = re.compile(r"-?\d+(\.\d+)?(e-\d+)?")


class Reader:
    """Types a page's commands and saves its files, in a clone that is already installed."""

    def __init__(self, folder):
        for name in ("Makefile", "setup.py", ".venv"):
            (folder / name).symlink_to(ROOT / name)
        environment = os.environ | {"PS1": "", "TERM": "dumb"}
        # The ROS wheels leave this mark in a Python that they have set up. A fresh shell has none.
        environment.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
        options = {"env": environment, "encoding": "utf-8", "timeout": 600, "echo": False}
        self.shell = pexpect.spawn("bash", ["--norc", "--noediting"], cwd=folder, **options)
        self.output = ""

    @property
    def folder(self):
        return Path(f"/proc/{self.shell.pid}/cwd").resolve()

    def follow(self, page):
        for language, text in BLOCK.findall((ROOT / page).read_text()):
            if language == "sh":
                for line in text.splitlines():
                    self.type(line.partition("  #")[0].strip())
            elif language == "text":
                for passage in text.split("…"):
                    assert wording(passage) in wording(self.output), self.output
            else:
                (self.folder / FILE_NAME.match(text)[1]).write_text(text)

    def type(self, command):
        if command == "make test":  # That is running.
            return
        self.shell.sendline(command)
        if interrupted := command.startswith("zeta up"):
            self.shell.expect(r"http://127\.0\.0\.1:\d+")
            run_a_trial(self.shell.after)
            self.shell.sendintr()
        self.shell.sendline('echo "status $?."')
        self.shell.expect(r"status (\d+)\.")
        self.output = self.shell.before
        # Where tests run as a background job, Ctrl-C reaches only the nodes, and the status is 0.
        expected = ("0", "130") if interrupted else ("0",)
        assert self.shell.match[1] in expected, f"{command}\n{self.output}"


def run_a_trial(address):
    with chromium() as open_page:
        evaluator = Evaluator(page := open_page(address))
        evaluator.shows("Healthy")
        evaluator.press("#start")
        page.wait_for_selector("#scores button:enabled")
        evaluator.press("#scores [data-score='0']")
        page.wait_for_selector("#title:has-text('Trial 2')")


def wording(text):
    """Another CPU's physics may move a figure a little, but must not change a finding."""
    return " ".join(NUMBER.sub("N", text).split())


@pytest.fixture
def reader(tmp_path):
    reader = Reader(tmp_path)
    with reader.shell:
        yield reader


def test_the_readme(reader):
    reader.follow("README.md")
    assert "ur5e_umi" in (reader.folder / "report.html").read_text()


def test_the_tutorial(reader):
    reader.follow("docs/tutorial.md")
    assert "<video" in (reader.folder / "report.html").read_text()
