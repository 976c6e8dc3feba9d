"""The table as LaTeX that pdflatex compiles, and that fits the page with any names and notes."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil

from zeta_ros.evaluation.results.legends import gap_legend, matched_controls
from zeta_ros.evaluation.results.report import (
    Report,
    interval_text,
    mean_text,
    tally_text,
)
from zeta_ros.evaluation.results.table import HEADINGS, percent
from zeta_ros.evaluation.results.transfer import Transfer

# Of small type, in one float. A float that is higher than the page loses its end.
MAX_LINES = 44
# LaTeX holds back only so many floats.
_FLOATS_BETWEEN_FLUSHES = 12
# The characters that a line of the narrowest usual page holds: of a name, and of a note.
_NAME_WIDTH, _NOTE_WIDTH = 12, 70

# The lines of cells that stay together in one float.
_Entry = list[list[str]]

_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho"
_LETTERS += " varsigma sigma tau upsilon phi chi psi omega"
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")
_SIGNS = (
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}  # After \\ these would be read as its options.
    | {chr(code): f"$\\{name}$" for code, name in enumerate(_LETTERS.split(), 0x3B1) if name != "o"}
    | {chr(0x391 + _LETTERS.split().index(name.lower())): f"$\\{name}$" for name in _CAPITALS}
    | {chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "°": r"$^\circ$",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{MINUS SIGN}": "$-$",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
        "\N{EN DASH}": "--",
    }
    | {sign: sign for sign in "ßæÆøØłŁœŒ“”—…"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def code_point(sign: str) -> str:
    """Stands for a character that the font lacks."""
    return f"(U+{ord(sign):04X})"


def one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def escaped(text: str) -> str:
    """Any text as plain text. A long word may break anywhere, by preference between its parts."""
    words = unicodedata.normalize("NFC", one_line(text)).split(" ")
    return " ".join(map(_word, words))


def _word(word: str) -> str:
    if _length(word) <= _NAME_WIDTH + 4:
        return "".join(map(_sign, word))
    return "".join(rf"{_sign(sign)}\penalty{0 if sign in '_/-' else 900}{{}}" for sign in word)


def _length(text: str) -> int:
    return sum(len(code_point(sign)) if ord(sign) > 0x3FF else 1 for sign in text)


def _sign(sign: str) -> str:
    if sign in _SIGNS or sign.isascii():
        return _SIGNS.get(sign, sign)
    parts = unicodedata.normalize("NFD", sign)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return code_point(sign)


def latex(report: Report) -> str:
    """Needs the booktabs package. The floats span both columns of a page that has two."""
    floats: list[list[str]] = []
    used = 0
    for caption, headings, entries in _tables(report):
        for part, height in _parts(entries):
            top = rf"\caption{{{escaped(caption)}}}\smallskip"
            floats.append([top, *_tabular(headings, part), r"\par\smallskip\raggedright"])
            used = height
    for note in report.notes:
        for piece in textwrap.wrap(f"* {note}", 4 * _NOTE_WIDTH, break_on_hyphens=False):
            if (used := used + _height(piece, _NOTE_WIDTH)) > MAX_LINES:
                floats.append([r"\raggedright"])
                used = _height(piece, _NOTE_WIDTH)
            floats[-1].append(rf"{escaped(piece)}\par")
    lines = []
    for number, body in enumerate(floats, 1):
        lines += [r"\begin{table*}", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"]
        lines += [*body, r"\end{table*}", "" if number % _FLOATS_BETWEEN_FLUSHES else r"\clearpage"]
    return "\n".join(lines).rstrip() + "\n"


def _height(text: str, width: int) -> int:
    return ceil(_length(text) / width)


def _tables(report: Report) -> Iterator[tuple[str, Sequence[str], list[_Entry]]]:
    """Each table's caption, headings and entries."""
    for title, rows in report.sections.items():
        entries = [
            [
                [report.name(row), *map(mean_text, row.estimates.values())],
                [tally_text(row.cells), *map(interval_text, row.estimates.values())],
            ]
            for row in rows
        ]
        caption = f"Progress in %: {title}. {report.legend(rows)}".rstrip(". ") + "."
        yield caption, ["policy", *HEADINGS], entries
        if gaps := [t for t in report.transfers if t.gap and t.row in rows]:
            headings = ["policy and target", "source", "target", "gap", "finding"]
            caption = f"Transfer: {title}. {gap_legend(gaps)} {matched_controls(gaps)}"
            yield caption.rstrip(), headings, list(map(_gap, gaps))


def _gap(transfer: Transfer) -> _Entry:
    name = f"{transfer.policy} on {transfer.embodiment}"
    name += " (confounded)" if transfer.confounds else ""
    means = (percent(mean or 0.0) for mean in (transfer.source_mean, transfer.target_mean))
    return [[name, *means, str(transfer.gap), transfer.finding]]


def _parts(entries: Sequence[_Entry]) -> Iterator[tuple[list[list[str]], int]]:
    """As many entries as a float holds, with the lines of type that they take."""
    part: list[list[str]] = []
    used = 0
    for entry in entries:
        height = sum(_height(cells[0], _NAME_WIDTH) for cells in entry) + 1
        if part and used + height > MAX_LINES:
            yield part, used
            part, used = [], 0
        part += filter(any, entry)
        used += height
    yield part, used


def _tabular(headings: Sequence[str], lines: Sequence[list[str]]) -> Iterator[str]:
    """Names wrap in the room that the figures leave."""
    _, *columns = zip(headings, *lines, strict=True)
    figures_em = 0.52 * sum(max(map(len, column)) for column in columns)
    room = rf"\dimexpr\linewidth-{figures_em:.1f}em-{2 * len(headings)}\tabcolsep\relax"
    yield rf"\begin{{tabular}}{{l{'r' * len(columns)}}}"
    yield from (r"\toprule", " & ".join(headings) + r" \\", r"\midrule")
    for label, *figures in lines:
        name = rf"\parbox[t]{{{room}}}{{\raggedright\strut {escaped(label)}\strut}}"
        yield " & ".join([name, *map(escaped, figures)]) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}")
