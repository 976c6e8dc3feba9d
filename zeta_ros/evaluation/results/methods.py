"""A paragraph of methods for a paper, which says only what the results themselves record."""

from collections.abc import Iterable, Iterator, Sequence

from zeta_ros.evaluation.results.agreement import agreements
from zeta_ros.evaluation.results.phrases import counted, listed
from zeta_ros.evaluation.results.record import SCRIPTED, Record, grouped
from zeta_ros.evaluation.results.report import Report, tally_text
from zeta_ros.evaluation.results.table import PROTOCOLS, Cell
from zeta_ros.evaluation.rubric import PAPER_SCORES, spelt
from zeta_ros.evaluation.trial import Status

MAX_NAMED = 8
_PLACES = {
    "real": "On real robots, we evaluated",
    "twin": "In simulation (MuJoCo), and not on hardware, we evaluated",
    "imported": "Score sheets, which may be of real or simulated trials, give results of",
}


def methods(report: Report) -> str:
    cells = report.cells
    records = [record for cell in cells for record in cell.records]
    sentences = [_scope(own) for own in grouped(cells, lambda cell: cell.platform).values()]
    if scripted := {cell.policy for cell in cells if SCRIPTED in cell.policy}:
        sentences.append(f"The results of {_listed(scripted)} come from a script.")
    for protocol, rows in grouped(report.rows, lambda row: row.protocol).items():
        sentences.append(f"Protocol of {_listed(r.policy for r in rows)}: {PROTOCOLS[protocol]}.")
    sources = _listed(row.source for row in report.rows)
    sentences.append(f"Shifts are measured from {sources}.")
    sentences += _procedure(records)
    sentences.append(
        "Progress is the mean score in percent, averaged over tasks, then robots, then categories "
        "of shift. Intervals are 95% confidence intervals."
    )
    if any(transfer.gap for transfer in report.transfers):
        sentences.append(
            "A gap is the source's progress less the target's, with shared scenes paired."
        )
    if confounded := [f"{t.policy} on {t.embodiment}" for t in report.transfers if t.confounds]:
        sentences.append(f"More than the robot differed from the source for {_listed(confounded)}.")
    if reviews := agreements(cells):
        reviewed = sum(review.reviewed for review in reviews)
        same = reviewed - sum(len(review.disputes) for review in reviews)
        sentences.append(
            f"A blind review of {counted(reviewed, 'video')} gave the same score to {same}; the "
            "first scores are reported."
        )
    if versions := {record.software for record in records} - {""}:
        sentences.append(f"Sessions were recorded with zeta_ros {_listed(versions)}.")
    return " ".join(sentences)


def _scope(cells: Sequence[Cell]) -> str:
    sizes = sorted({cell.trials for cell in cells if cell.trials is not None})
    span = " to ".join(map(str, dict.fromkeys(sizes[:1] + sizes[-1:])))
    each = f"; {span} scored for each policy, robot and task" if sizes else ""
    trials = f" (trials: {tally}{each})" if (tally := tally_text(cells)) else ""
    return (
        f"{_PLACES[cells[0].platform]} {_listed(cell.policy for cell in cells)} on "
        f"{_listed(cell.embodiment for cell in cells)}, in "
        f"{_listed(cell.task for cell in cells)}{trials}."
    )


def _procedure(records: Sequence[Record]) -> Iterator[str]:
    scored = [record for record in records if record.score is not None]
    for stages, own in grouped(scored, lambda record: record.stages or PAPER_SCORES[1:]).items():
        yield f"Trials of {_listed(record.task for record in own)} scored {spelt((0, *stages))}."
    if scored and all(record.seed is not None for record in scored):
        yield f"Start scenes were drawn with seed {_listed(str(r.seed) for r in scored)}."
    if blind := sum(bool(record.comparison) for record in scored):
        yield f"Of the scored trials, {blind} were run in a blind comparison, in random order."
    if any(record.status is not Status.SCORED for record in records):
        yield "Void and unscored trials enter no mean."
    if altered := sum(bool(record.altered) for record in scored):
        yield f"Safety limits altered the policy's path in {altered} of the scored trials."


def _listed(names: Iterable[str]) -> str:
    *others, last = sorted(set(names))
    if len(others) > MAX_NAMED:
        others, last = others[:MAX_NAMED], f"{len(others) + 1 - MAX_NAMED} others"
    return listed([*others, last])
