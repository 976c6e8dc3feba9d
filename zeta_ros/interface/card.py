"""The policy card: what a policy's numbers mean, and what it was trained on."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, StringConstraints, model_serializer, model_validator

from zeta_ros.interface.chunk import MAX_RATE_HZ, MIN_RATE_HZ
from zeta_ros.interface.representation import ActionEncoding, StateEncoding
from zeta_ros.schema import Schema

Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$"),
]


def canonical(name: str) -> str:
    """A robot's or task's name as people type it ("Franka Robotiq"), in the project's spelling."""
    return "_".join(name.casefold().replace("-", " ").replace("_", " ").split())


class Protocol(StrEnum):
    """How much of the target a policy has seen in training."""

    STRICT = "strict"
    PRETRAIN_EXPOSED = "pretrain_exposed"
    NOT_ZERO_SHOT = "not_zero_shot"
    UNDECLARED = "undeclared"


class Platform(StrEnum):
    """Where a demonstration was recorded. `TWIN` stands for any simulator."""

    TWIN = "twin"
    REAL = "real"
    UNKNOWN = "unknown"


# These say where a policy may run, and change none of its numbers.
PLATFORM_KEYS = {"pretrain_platforms", "posttrain_platforms"}


class PolicyCard(Schema):
    """Says which policy this is, and never where it runs: sessions keep it, and servers send it.

    `convention` is only a label here. `convention_definition` holds that file's contents.
    """

    version: Literal[1] = 1
    name: Name
    state: StateEncoding
    action: ActionEncoding
    rate_hz: float = Field(default=10.0, ge=MIN_RATE_HZ, le=MAX_RATE_HZ)
    checkpoint: Name | None = None
    # Names the version of a policy in Python. By default it is a digest of its files.
    code: Name | None = None
    pretrain_embodiments: tuple[Name, ...] | None = None
    pretrain_tasks: tuple[Name, ...] | None = None
    posttrain_embodiments: tuple[Name, ...] | None = None
    pretrain_platforms: tuple[Platform, ...] | None = None
    posttrain_platforms: tuple[Platform, ...] | None = None
    # True for a hand-written controller, which reports then label as such.
    scripted: bool = False
    convention: Name | None = None
    convention_definition: dict[str, JsonValue] | None = None
    # Whose joints a policy was shown on this robot. Only a trial's start can say.
    convention_joints: Literal["real", "virtual"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _convention_says_the_rest(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("convention") not in (None, "zeta"):
            return {"state": StateEncoding.ABSOLUTE, "action": ActionEncoding.EEF_DELTA} | data
        return data

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, dump: Any) -> dict[str, Any]:
        """A training run knows its own card again by these keys."""
        optional = ("code", "convention", "scripted")
        return {k: v for k, v in dump(self).items() if v or not k.startswith(optional)}

    def differences(self, other: "PolicyCard") -> list[str]:
        """The keys that make it another policy. Its platforms and its convention's name do not."""
        labels = {"convention_definition", "convention_joints", *PLATFORM_KEYS}
        ours, theirs = (
            card.model_dump(exclude=labels) | {"convention": card.layout} for card in (self, other)
        )
        return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]

    @property
    def layout(self) -> dict[str, JsonValue]:
        """The convention's contents, whatever its file is called. Empty without one."""
        return {k: v for k, v in (self.convention_definition or {}).items() if k != "name"}

    @property
    def source(self) -> str | None:
        """The robot that the policy learnt its tasks on, where the card names just one."""
        names = self.posttrain_embodiments or ()
        return canonical(names[0]) if len(names) == 1 else None
