"""What a report says of a campaign: its plan, how that changed, and what remains of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from zeta_ros.evaluation.campaign_folder import (
    PLANS,
    CampaignFolder,
    PlanHistory,
    Progress,
    read_history,
    robot_folder_of,
)
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import PLATFORMS, grouped


def what_remains(progress: Sequence[Progress]) -> str:
    left = grouped((each for each in progress if not each.done), lambda each: each.robot)
    if not left:
        return "The campaign is complete."
    counts = {robot: sum(it.needed - it.scenes for it in own) for robot, own in left.items()}
    robots = (f"{counted(count, 'scene')} on {robot}" for robot, count in counts.items())
    return f"Still to run: {', '.join(robots)}."


def campaign_notes(sessions: Iterable[Path]) -> list[str]:
    """Of the campaigns that these session folders belong to, on whichever computers."""
    above = set(filter(None, map(robot_folder_of, set(sessions))))
    robots = [(folder, history) for folder in sorted(above) if (history := read_history(folder))]
    # One robot's report still tells of a change that was made at another's launch.
    beside = {file.parent for folder, _ in robots for file in folder.parent.glob(f"*/{PLANS}")}
    robots += [(it, history) for it in sorted(beside - above) if (history := read_history(it))]
    campaigns = grouped(robots, lambda robot: (robot[1].campaign, robot[1].platform))
    return [
        f"Campaign {name}, {PLATFORMS[platform]}: {note}"
        for (name, platform), own in campaigns.items()
        for note in _notes(own)
    ]


def _notes(robots: Sequence[tuple[Path, PlanHistory]]) -> Iterator[str]:
    entries = [(entry, folder.name) for folder, history in robots for entry in history.plans]
    entries.sort(key=lambda found: found[0].time)
    opening = entries[0][0].plan
    trials = counted(opening.trials, "blind trial" if opening.hides_policies else "trial")
    total = opening.trials * len(opening.policies) * len(opening.robots) * len(opening.task_names)
    each = f" each ({total} in all)" if total > opening.trials else ""
    yield (
        f"the plan was {trials}{each} of "
        f"{', '.join(opening.policies)} on {', '.join(opening.robots)}, in "
        f"{', '.join(opening.task_names)}, with seed {opening.seed}."
    )
    for (before, _), (entry, robot) in pairwise(entries):
        if changes := "; ".join(entry.plan.changes_since(before.plan)):
            seen = f", with {entry.scored} scored in its folder" if entry.scored else ""
            yield (
                f"the plan was changed after the first trial: {changes} "
                f"(on {robot}, {entry.time:%Y-%m-%d %H:%M} UTC{seen})."
            )
    plan, first = entries[-1][0].plan, robots[0][1]
    # Any of the computers' folders may hold a robot's part, or an older copy of it.
    copies = [
        CampaignFolder(place, plan, plan.robots[0], first.platform, first.campaign).progress()
        for place in {folder.parent for folder, _ in robots}
    ]
    progress = [
        max(same, key=lambda it: (it.done, it.scenes)) for same in zip(*copies, strict=True)
    ]
    if not all(each.done for each in progress):
        yield f"it is unfinished. {what_remains(progress)}"
    if early := [
        f"{it.better} on {it.robot}, {it.task}, after {it.needed} of {it.planned} scenes"
        for it in progress
        if it.better
    ]:
        yield (
            f"it stopped early, as planned, where one policy was shown better: {'; '.join(early)}. "
            "A comparison's p-value allows for that, and the intervals do not."
        )
