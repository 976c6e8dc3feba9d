"""Picks the trials that may become a labelled dataset."""

from collections.abc import Sequence
from pathlib import Path

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation import blinding
from zeta_ros.evaluation.campaign_folder import CampaignFolder, read_history, robot_folder_of
from zeta_ros.evaluation.database import find_sessions, read_session
from zeta_ros.evaluation.results.collect import collect
from zeta_ros.evaluation.trial import Session, Status, Trial
from zeta_ros.schema import load


def scored_trials(paths: Sequence[Path]) -> list[tuple[Session, Trial]]:
    """Each once. A blind comparison must be finished, since the labels name its policies."""
    records = collect(paths)
    if typed := next((record for record in records if record.folder is None), None):
        raise ZetaError(f"{typed.origin} is a score sheet, which has no recordings.")
    sessions = {it: read_session(it) for it in {record.folder for record in records} if it}
    for session in sessions.values():
        if session.info.comparison and not _comparison_finished(session):
            raise ZetaError(
                f"The blind comparison {session.info.comparison} is not finished, and a dataset "
                "would tell which policy ran. Score all its trials first."
            )
    chosen = [
        (sessions[record.folder], trial)
        for record in records
        if record.folder and record.status is Status.SCORED
        for trial in sessions[record.folder].trials
        if trial.attempt == record.attempt
    ]
    if not chosen:
        raise ZetaError("These sessions hold no scored trial.")
    return chosen


def _comparison_finished(session: Session) -> bool:
    robot = robot_folder_of(session.folder)
    if robot and (history := read_history(robot)):  # It may have stopped early, or been replanned.
        plan, task = history.plans[-1].plan, session.info.task
        campaign = CampaignFolder(
            robot.parent, plan, robot.name, history.platform, history.campaign
        )
        return all(each.done for each in campaign.progress([robot.name]) if each.task == task)
    folder, members, expected = session.folder.resolve().parent, [session], 1
    if (folder / blinding.FILE_NAME).exists():
        beside = map(read_session, find_sessions([folder]))
        members = [it for it in beside if it.info.comparison == session.info.comparison]
        expected = len(load(blinding.Blinding, folder / blinding.FILE_NAME).policies)
    return len(members) >= expected and all(
        sum(trial.status is Status.SCORED for trial in it.trials) >= it.info.trials
        for it in members
    )
