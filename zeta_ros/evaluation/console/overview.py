"""The page's Campaign panel. While a launch is blind, nothing in it tells the policies apart."""

import shlex
from typing import Any

from zeta_ros.evaluation.campaign_folder import CampaignFolder
from zeta_ros.evaluation.console.tallies import Tallies
from zeta_ros.evaluation.results.campaign import what_remains
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import grouped, policy_name
from zeta_ros.evaluation.results.survey import Entry, survey
from zeta_ros.paths import config_names

_NO_PLAN = "To count against a plan, launch with campaign:=FILE."


def planned_overview(campaign: CampaignFolder) -> dict[str, Any]:
    """Each robot's scenes at each task, against the campaign file."""
    progress = campaign.progress()
    robots = grouped(progress, lambda each: each.robot)
    left = [robot for robot, own in robots.items() if not all(each.done for each in own)]
    advice = what_remains(progress)
    if left and campaign.robot not in left:
        advice += (
            f" End this launch, and launch {left[0]} with the same campaign file."
            " Another computer's work counts once its folder is copied here."
        )
    return {
        "columns": campaign.plan.task_names,
        "rows": [(robot, list(map(str, own))) for robot, own in robots.items()],
        "done": [each.done for each in progress],
        "next": advice,
    }


def overview(tallies: Tallies, platform: str, blind: bool) -> dict[str, Any]:
    """Without a campaign file: what the sessions nearby hold. Only a plan could call that done."""
    sessions, left_out = tallies.read()
    sessions = [session for session in sessions if session.info.platform == platform]
    sessions.sort(key=lambda session: session.info.created)
    policies = list(dict.fromkeys(policy_name(session.info) for session in sessions))
    robots = config_names("embodiment")
    tasks = list(dict.fromkeys([*config_names("task"), *(each.info.task for each in sessions)]))
    found = survey(sessions, platform, policies, robots, tasks)
    labels = {
        policy: f"Hidden {place}" if blind else policy for place, policy in enumerate(policies, 1)
    }
    rows: dict[str, list[str]] = {}
    for entry in found.entries:
        count = f"{entry.scored} of {entry.planned}"
        text = {"blind": "blind", "to_do": ""}.get(entry.state, count)
        rows.setdefault(f"{entry.embodiment} · {entry.task}", []).append(text)
    advice = _advice(found.next, labels[found.next.policy], blind) if found.next else _NO_PLAN
    return {
        "columns": list(labels.values()),
        "rows": list(rows.items()),
        "next": advice + f" Left out: {counted(left_out, 'session')}." * bool(left_out),
    }


def _advice(entry: Entry, label: str, hiding: bool) -> str:
    what = "Finish the blind comparison" if entry.state == "blind" else label
    advice = f"Next: {what} on {entry.embodiment}, {entry.task}."
    # A folder may be named after its policy.
    if entry.resume is None or hiding:
        return advice
    return f"{advice} Resume it with out:={shlex.quote(str(entry.resume))}"
