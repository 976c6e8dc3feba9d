"""The controls beside a gap, and the confounds: what differed apart from the robot."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from statistics import median
from typing import Any, Self

from zeta_ros.evaluation.light import light_change
from zeta_ros.evaluation.results.conditions import ALTERATIONS, CAMERAS, Camera, apart
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import Record, grouped, median_of
from zeta_ros.evaluation.results.settings import TITLES, changes, parsed
from zeta_ros.evaluation.trial import Status

# Two cameras that are each aligned with the reference are at most this far apart.
CAMERA_MM, CAMERA_DEGREES = 10.0, 1.0
# A delay or a light differs when it does so by both this much and this ratio.
DELAY_MS, DELAY_RATIO = 150.0, 1.5
# Two cameras that each expose a tenth off, and follow their view a little, differ by nearly this.
LIGHT_LEVELS, LIGHT_RATIO = 10.0, 1.3
# Another robot changes the shading by under 1.03 on the twin, and half its lamp by over 1.17.
SHADING_RATIO, COLOUR_RATIO, LIGHT_SCENES = 1.12, 1.2, 7
UNKNOWN = "not measured in these trials"
_SETTINGS = {
    "speed": "speed limit (m/s)",
    "turn_speed": "turning speed limit (rad/s)",
    "workspace": "workspace (m)",
    "force": "force limit (N)",
}


@dataclass(frozen=True)
class Controls:
    """The conditions of one robot's scored trials. None or empty is what they did not record."""

    # For each camera, the most in millimetres and degrees.
    from_reference: dict[str, tuple[float, float]]
    calibration_mm: float | None
    drift_mm: float | None
    drift_degrees: float | None
    steps_per_second: float | None
    lag_degrees: float | None
    delay_ms: float | None
    brightness: float | None
    # For each limit, the percent of steps that it altered, and the furthest in millimetres.
    altered: dict[str, tuple[float, float]] | None
    waived: dict[str, int]
    voids: int
    virtual_arm: bool
    after_reveal: int

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        scored = [record for record in records if record.status is Status.SCORED]

        def known(field: str) -> list[float]:
            return [value for value in map(attrgetter(field), scored) if value is not None]

        offsets = {
            name: [camera.from_reference for camera in cameras if camera.from_reference]
            for name, cameras in _cameras(scored).items()
        }
        return cls(
            from_reference={
                name: (max(mm for mm, _ in found), max(degrees for _, degrees in found))
                for name, found in offsets.items()
                if found
            },
            calibration_mm=max(known("calibration_mm"), default=None),
            drift_mm=max(known("drift_mm"), default=None),
            drift_degrees=max(known("drift_degrees"), default=None),
            steps_per_second=median_of(
                r.steps / r.seconds for r in scored if r.steps and r.seconds
            ),
            lag_degrees=median_of(known("lag_degrees")),
            delay_ms=median_of(known("latency_p50_ms")),
            brightness=median_of(known("brightness")),
            altered=_altered(scored),
            waived=dict(Counter(check for record in scored for check in record.waived.split())),
            voids=sum(record.status is Status.VOID for record in records),
            virtual_arm=any(record.policy_joints == "virtual" for record in scored),
            after_reveal=sum(bool(record.after_reveal) for record in records),
        )

    def texts(self) -> dict[str, str]:
        cameras = [
            f"{name} {mm:.1f} mm, {degrees:.1f}°"
            for name, (mm, degrees) in self.from_reference.items()
        ]
        limits = [
            f"{limit} {percent:.1f}%" + (f", to {mm:.0f} mm" if mm else "")
            for limit, (percent, mm) in (self.altered or {}).items()
        ]
        waivers = [f"{check} in {counted(count, 'trial')}" for check, count in self.waived.items()]
        return {
            "cameras' distance from a saved reference view": "; ".join(cameras) or UNKNOWN,
            "calibration error": _text("{:.2f} mm", self.calibration_mm),
            "drift since the calibration": _text(
                "{:.1f} mm, {:.2f}°", self.drift_mm, self.drift_degrees
            ),
            "pace": _text("{:.1f} steps/s", self.steps_per_second),
            "tracking error": _text("{:.1f}°", self.lag_degrees),
            "policy's delay": _text("{:.0f} ms", self.delay_ms),
            "picture's brightness": _text("{:.0f} of 255", self.brightness),
            "steps altered by safety limits": UNKNOWN
            if self.altered is None
            else "; ".join(limits) or "none",
            "checks that the operator overrode": "; ".join(waivers) or "none",
            "void trials, which do not count": str(self.voids),
            "joints shown to the policy": "a virtual source arm's"
            if self.virtual_arm
            else "its own, if any",
            "scores changed after unblinding": str(self.after_reveal),
        }


def confounds(first: Sequence[Record], second: Sequence[Record]) -> list[str]:
    """What differs between two robots' trials of one policy, apart from the robot.

    Tasks are compared one by one, since a scene's light and a policy's delay depend on them.
    """
    names = first[0].embodiment, second[0].embodiment
    ours, theirs = (
        grouped((r for r in records if r.status is Status.SCORED), lambda r: r.task)
        for records in (first, second)
    )
    found: dict[str, str] = {}
    for task in sorted(ours.keys() & theirs.keys()):
        pair = ours[task], theirs[task]
        for check in (_set_up, _measured, _relit):
            for kind, sentence in check(*pair, *names):
                found.setdefault(kind, sentence)
    for name, records in zip(names, (first, second), strict=True):
        if count := sum(bool(record.after_reveal) for record in records):
            found[name] = f"On {name}, {count} of the trials changed after the blind reveal."
    return list(found.values())


def compared(records: Sequence[Record]) -> list[str]:
    """What `confounds` can compare for these trials, because every scored one recorded it."""
    scored = [record for record in records if record.status is Status.SCORED]
    mounts = {record.camera_mounts for record in scored}
    posed = {
        frozenset(name for name, it in CAMERAS.validate_json(text or "{}").items() if it.mount)
        for text in mounts
    }
    settings = [parsed(text or "{}") for text in {record.settings for record in scored}]
    recorded = {
        "camera poses": len(posed) == 1 and all(posed),
        "execution settings": all(it.get("execution") for it in settings),
        "task definition": all(it.get("task") for it in settings),
        "checkpoint": all(it.get("card", {}).get("checkpoint") for it in settings),
        "the policy's delay": all(record.latency_p50_ms is not None for record in scored),
        "brightness": all(record.brightness is not None for record in scored),
    }
    return [name for name, known in recorded.items() if known]


def moved_cameras(first: Sequence[Record], second: Sequence[Record]) -> dict[str, str]:
    """The cameras that stood further apart than alignment and calibration explain, and how far."""
    ours, theirs = _cameras(first), _cameras(second)
    moved = {}
    for name in (name for name in ours if name in theirs):
        excess, mm, degrees = max(_distance(*pair) for pair in product(ours[name], theirs[name]))
        if excess > 1:
            moved[name] = f"{mm:.0f} mm and {degrees:.1f}°"
    return moved


def _distance(first: Camera, second: Camera) -> tuple[float, float, float]:
    """As a multiple of what is allowed, in millimetres, and in degrees."""
    most_mm, most_degrees, mm, degrees = CAMERA_MM, CAMERA_DEGREES, 0.0, 0.0
    if (a := first.mount) and (b := second.mount):
        mm, degrees = apart(a, b)
        most_mm = max(most_mm, 2 * math.hypot(a.uncertainty_mm, b.uncertainty_mm))
        turn = 2 * math.hypot(a.uncertainty_degrees, b.uncertainty_degrees)
        most_degrees = max(most_degrees, turn)
    elif (ours := first.from_reference) and (theirs := second.from_reference):
        mm, degrees = abs(ours[0] - theirs[0]), abs(ours[1] - theirs[1])
    return max(mm / most_mm, degrees / most_degrees), mm, degrees


def _set_up(
    first: Sequence[Record], second: Sequence[Record], source: str, target: str
) -> Iterator[tuple[str, str]]:
    for name, distance in moved_cameras(first, second).items():
        yield name, f"The {name} camera on {target} is {distance} from where it is on {source}."
    kinds = (sorted({(r.run, r.settings) for r in rows if r.settings}) for rows in (first, second))
    for (run, ours), (other_run, theirs) in product(*kinds):
        if run != other_run:
            continue
        for part, key, old, new in _changed_settings(ours, theirs):
            # Each table has its own obstacles, which matter only where the arm met them.
            if key == "keep_out" and key not in (_altered([*first, *second]) or {}):
                continue
            name = _SETTINGS.get(key, f"setting {key}")
            name = name if part == "execution" else f"{TITLES[part]}'s {key}"
            yield name, f"The {name} is {new} on {target}, and {old} on {source}."


def _changed_settings(first: str, second: str) -> Iterator[tuple[str, str, Any, Any]]:
    """Those of the tool, the drivers and their variants are part of the robot."""
    for part in TITLES:
        for key, old, new in changes(
            part, parsed(first).get(part, {}), parsed(second).get(part, {})
        ):
            if part != "execution" or not ("." in key or key == "variants"):
                yield part, key, old, new


def _relit(
    first: Sequence[Record], second: Sequence[Record], source: str, target: str
) -> Iterator[tuple[str, str]]:
    """From the same scenes' pictures, for every two sessions. Exposure cannot hide this."""
    pictures = {(r.run, r.seed, r.trial): r for r in first if r.surfaces}
    pairs = ((pictures.get((r.run, r.seed, r.trial)), r) for r in second if r.surfaces)
    sessions = grouped(
        ((a, b) for a, b in pairs if a), lambda it: (it[0].session_id, it[1].session_id)
    )
    for scenes in sessions.values():
        some = scenes[:: math.ceil(len(scenes) / LIGHT_SCENES)]
        found = [it for a, b in some if (it := light_change(a.surfaces, b.surfaces))]
        for ratio, most, what in (
            (median_of(it.shading for it in found), SHADING_RATIO, "the objects' shading"),
            (median_of(it.colour for it in found), COLOUR_RATIO, "the table's colour"),
        ):
            if ratio and ratio > most:
                change = f"{what} changed by {ratio - 1:.0%}"
                yield "brightness", f"The light on {target} is not that on {source}: {change}."


def _measured(
    first: Sequence[Record], second: Sequence[Record], source: str, target: str
) -> Iterator[tuple[str, str]]:
    for field, amount, ratio, subject, unit in (
        ("latency_p50_ms", DELAY_MS, DELAY_RATIO, "The policy server's delay", "ms"),
        (
            "brightness",
            LIGHT_LEVELS,
            LIGHT_RATIO,
            "The light in the scene's picture",
            "of 255",
        ),
    ):
        # By session, so that one which ran in other conditions is not outvoted by the rest.
        ours, theirs = (_by_session(records, field) for records in (first, second))
        if not ours or not theirs:
            continue
        pairs = (min(ours), max(theirs)), (max(ours), min(theirs))
        old, new = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
        if abs(new - old) > amount and max(old, new) > ratio * min(old, new):
            yield field, f"{subject} is {new:.0f} {unit} on {target}, and {old:.0f} on {source}."


def _by_session(records: Sequence[Record], field: str) -> list[float]:
    measured = (record for record in records if getattr(record, field) is not None)
    sessions = grouped(measured, lambda record: record.session_id).values()
    return [median(getattr(record, field) for record in rows) for rows in sessions]


def _cameras(records: Sequence[Record]) -> dict[str, list[Camera]]:
    found: dict[str, list[Camera]] = {}
    for text in sorted({record.camera_mounts for record in records} - {""}):
        for name, camera in CAMERAS.validate_json(text).items():
            found.setdefault(name, []).append(camera)
    return found


def _altered(records: Sequence[Record]) -> dict[str, tuple[float, float]] | None:
    if not (known := [record for record in records if record.alterations]):
        return None
    steps = sum(record.steps or 0 for record in known) or 1
    totals: dict[str, tuple[float, float]] = {}
    for text, trials in Counter(record.alterations for record in known).items():
        for limit, altered in ALTERATIONS.validate_json(text).items():
            count, mm = totals.get(limit, (0, 0))
            totals[limit] = count + trials * altered.get("steps", 0), max(mm, altered.get("mm", 0))
    return {
        limit: (round(100 * count / steps, 2), mm)
        for limit, (count, mm) in sorted(totals.items())
        if count or mm
    }


def _text(layout: str, *values: float | None) -> str:
    return UNKNOWN if None in values else layout.format(*values)
