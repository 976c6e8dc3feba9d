"""Opens the policies that a launch names, and keeps those that know only the twin off hardware."""

from pathlib import Path

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.settings import Settings, address_of
from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import Platform, PolicyCard
from zeta_ros.learning.policy import LocalPolicy
from zeta_ros.policy import served
from zeta_ros.policy.address import KEY_VARIABLE, is_url
from zeta_ros.policy.base import Endpoint, Policy
from zeta_ros.policy.card_file import is_card_file, load_card
from zeta_ros.policy.connection import Connection, model_at
from zeta_ros.policy.conventions.source_arm import Workcell
from zeta_ros.policy.remote import RemotePolicy
from zeta_ros.policy.transports import lerobot_folder
from zeta_ros.policy.transports.base import Message

# How a card names a checkpoint of `zeta train` or LeRobot. Both learn from our recordings.
_OUR_CHECKPOINTS = ("sha256:", lerobot_folder.LABEL)


def open_policy(name: str, settings: Settings) -> Endpoint | Policy:
    """`name` is one of `settings.policies`. No server is reached, and no file is run, yet."""
    file = name if is_card_file(name) else settings.card
    card, address = load_card(Path(file)) if file else None, address_of(name)
    model = model_at(address)
    if not (model or is_url(address)):
        if file != name:
            return LocalPolicy(name)
        model = _Checkpoint(address)
    key_variable = card.key_variable if card else KEY_VARIABLE
    quiet = settings.blind and not settings.unattended
    connection = Connection(address, key_variable, model, quiet)
    return RemotePolicy(connection, settings.policy_timeout, card)


def stays_warm(name: str) -> bool:
    """Whether a restart of this policy would be noticed. HTTP keeps no connection open."""
    return not address_of(name).lower().startswith(("http://", "https://"))


class _Checkpoint:
    """One of ours that a card file names. It answers as it would behind `zeta serve`."""

    stateful = False

    def __init__(self, name_or_folder: str) -> None:
        self._policy = LocalPolicy(name_or_folder)

    def load(self) -> Message:
        return self._policy.prepare("warm up").model_dump(mode="json")

    def infer(self, request: Message) -> object:
        return self._policy.infer_batch([served.read_observation(request)])[0]

    def reset(self) -> None:
        pass


def workcell(deployment: Deployment) -> Workcell:
    """A policy can be checked before the rig is calibrated, though no trial can start then."""
    try:
        base_T_task = deployment.records.in_use()[1].solution.base_T_task.pose
    except ZetaError:
        base_T_task = Workcell.nominal(deployment.robot).base_T_task
    return Workcell(deployment.robot, base_T_task, deployment.cameras)


def admitted(card: PolicyCard, settings: Settings) -> PolicyCard:
    """Hardware runs a policy that learnt its tasks on no real robot only with consent."""
    platforms = _taught_on(card)
    if settings.twin or settings.allow_twin_policy or not platforms or Platform.REAL in platforms:
        return card
    # The evaluator of a blind comparison reads this.
    policy = "One of the policies" if len(settings.policies) > 1 else f"The policy {card.name}"
    consent = "run it on hardware at your own risk with allow_twin_policy:=true"
    if Platform.UNKNOWN in platforms:
        raise ZetaError(
            f"{policy} may know only the twin: its card does not say where its demonstrations "
            "were recorded. If any are from a real robot, put `posttrain_platforms: [real]` in "
            f"its card.yaml. Otherwise add rig:=twin, or {consent}."
        )
    raise ZetaError(f"{policy} knows only the twin. Add rig:=twin, or {consent}.")


def _taught_on(card: PolicyCard) -> tuple[Platform, ...]:
    """The platforms of the last stage of training. Empty for another program's silent card.

    Our own trainer's cards were silent in 0.2.0, and its default data comes from the twin.
    """
    ours = (card.checkpoint or "").startswith(_OUR_CHECKPOINTS)
    pretrained_only = card.posttrain_platforms == () or card.posttrain_embodiments == ()
    stated = card.posttrain_platforms or (card.pretrain_platforms if pretrained_only else None)
    return stated or ((Platform.UNKNOWN,) if ours else ())
