"""zeta report: the result table, from sessions or score sheets."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from zeta_ros.cli import export
from zeta_ros.errors import ZetaError


def add_inputs(parser: ArgumentParser) -> None:
    export.add_arguments(parser)
    parser.add_argument(
        "--source",
        metavar="EMBODIMENT",
        help="the robot that shifts are measured from (default: the card's, else the paper's)",
    )
    parser.add_argument(
        "--merge",
        action="store_true",
        help="pool sessions that differ in checkpoint, task definition or execution settings",
    )
    parser.add_argument(
        "--cap",
        type=int,
        metavar="TRIALS",
        help="the most trials of a policy on one robot and task, chosen before the first; "
        "a comparison then decides sooner (default: a campaign's own)",
    )


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "--format",
        choices=("table", "json", "markdown", "latex", "csv", "cells", "transfer", "comparisons"),
        default="table",
        help="what to print (default: table); csv is the summary, and those after it are CSV too",
    )
    output.add_argument(
        "--json", action="store_const", const="json", dest="format", help="as --format json"
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="also write a page with plots and videos"
    )
    parser.add_argument(
        "--paper", type=Path, metavar="FOLDER", help="also write figures, LaTeX and methods there"
    )
    parser.add_argument(
        "--video-mb",
        type=float,
        default=100,
        metavar="MB",
        help="videos and pictures that the page holds; the rest is linked (default: %(default)s)",
    )
    parser.add_argument(
        "--draw",
        type=int,
        default=12,
        metavar="TRIALS",
        help="how many failures to draw whose sessions kept no pictures (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    from zeta_ros.evaluation.results.formats import FORMATS
    from zeta_ros.evaluation.results.report import build_report
    from zeta_ros.evaluation.results.terminal import note_lines

    page = arguments.html
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise ZetaError(f"--html takes the page's name, such as report.html, not {page}.")
    report = build_report(arguments.paths, arguments.source, arguments.merge, arguments.cap)
    sys.stdout.write(FORMATS[arguments.format](report))
    if arguments.format not in ("table", "markdown", "latex"):
        sys.stderr.writelines(f"{line}\n" for line in note_lines(report.notes))
    if page:
        from zeta_ros.evaluation.results.page import write_page

        page.parent.mkdir(parents=True, exist_ok=True)
        linked = write_page(report, page, arguments.video_mb * 1e6, arguments.draw)
        rest = f" Files beyond --video-mb are linked: {linked}." if linked else ""
        print(f"Wrote {page}.{rest}", file=sys.stderr)
    if arguments.paper:
        from zeta_ros.evaluation.results.paper import write_paper

        figures = write_paper(report, arguments.paper)
        print(f"Wrote {figures} figures, table and methods to {arguments.paper}.", file=sys.stderr)


def print_report(paths: Sequence[Path]) -> None:
    from zeta_ros.evaluation.results.report import build_report
    from zeta_ros.evaluation.results.terminal import terminal_text

    sys.stdout.write(terminal_text(build_report(paths)))
