"""Explains a report's marks and terms. Each legend covers only what stands above it."""

from collections.abc import Iterator, Sequence

from zeta_ros.evaluation.results.phrases import listed
from zeta_ros.evaluation.results.table import PROTOCOLS, Row
from zeta_ros.evaluation.results.transfer import Transfer
from zeta_ros.interface.card import Protocol
from zeta_ros.robot.embodiment import Shift

SHIFTS = {
    Shift.SOURCE: "source",
    Shift.APPEARANCE: "another look",
    Shift.GRIPPER: "another gripper",
    Shift.ARM: "another arm",
    Shift.FULL: "another arm and gripper",
}
_TRAINING = {
    Protocol.STRICT: "was not trained on the target robot, nor pretrained on the task",
    Protocol.PRETRAIN_EXPOSED: "met the target's arm and gripper, but only in pretraining",
    Protocol.NOT_ZERO_SHOT: "was post-trained on the robot under test, or pretrained on the task",
}
_UNDECLARED = "it is not known whether the policy was trained on the robot under test"


def gap_legend(transfers: Sequence[Transfer]) -> str:
    """Empty if there is no gap."""
    if not any(transfer.gap for transfer in transfers):
        return ""
    legend = "A gap is the source's progress less the target's, in points, with its 95% interval."
    if any(transfer.finding == "undecided" for transfer in transfers):
        legend += " Undecided means that these trials show neither a loss nor a small gap."
    if any(transfer.confounds for transfer in transfers):
        legend += " A gap marked confounded may have another cause than the robot."
    return legend


def matched_controls(transfers: Sequence[Transfer]) -> str:
    """What was compared for every one of these gaps. Empty if any is confounded."""
    gaps = [transfer for transfer in transfers if transfer.gap]
    if not gaps or any(transfer.confounds for transfer in gaps):
        return ""
    names = [name for name in gaps[0].compared if all(name in it.compared for it in gaps)]
    return f"Source and target matched, within tolerance, in {listed(names)}." if names else ""


def table_legend(rows: Sequence[Row], has_notes: bool) -> str:
    figures = [figure for row in rows for figure in row.estimates.values()]
    marks = {
        "[ ] 95% interval": any(it and it.low is not None for it in figures),
        "± deviation over training runs": any(it and it.std is not None for it in figures),
        "- no data": None in figures,
        "* see the notes": has_notes,
    }
    return ", ".join(mark for mark, appears in marks.items() if appears)


def protocol_legends(rows: Sequence[Row]) -> Iterator[str]:
    for protocol in dict.fromkeys(row.protocol for row in rows):
        stated = _TRAINING.get(protocol)
        meaning = f"the policy, as declared, {stated}" if stated else _UNDECLARED
        yield f"“{PROTOCOLS[protocol].capitalize()}” means that {meaning}."
