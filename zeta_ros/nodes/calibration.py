"""The calibration node: the guided routines behind services, and the check before each trial."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module

from diagnostic_msgs.msg import DiagnosticArray
from diagnostic_msgs.srv import SelfTest

from zeta_ros.calibration.alignment.inspection import NO_START_IMAGES, DriftVerdict, Inspector
from zeta_ros.calibration.figures import figures
from zeta_ros.calibration.routine.aligning import ALIGNMENT_STEPS, align
from zeta_ros.calibration.routine.calibrating import FURTHER_VIEWS, Calibrating, calibration_steps
from zeta_ros.calibration.routine.dialogue import Dialogue, InUse, Level, Prompt
from zeta_ros.calibration.routine.renewing import renew_start_images, renewal_steps
from zeta_ros.calibration.routine.steps import Steps
from zeta_ros.calibration.routine.workcell import Action, Cancelled
from zeta_ros.calibration.trial_check import Obstacle, TrialCheck
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.task import load_task
from zeta_ros.interface.cause import Blame
from zeta_ros.interface.observation import Image
from zeta_ros.ros import messages, topics
from zeta_ros.ros.calibration_state import prompt_statuses
from zeta_ros.ros.current_task import CurrentTask
from zeta_ros.ros.images import image_message
from zeta_ros.ros.node import ZetaNode, side_node, spin_apart
from zeta_ros.ros.services import add_trigger
from zeta_ros.ros.workcell import RosWorkcell
from zeta_ros.twin.workcell import cleared_table

_MENU = {
    Action.CALIBRATE: "Calibrate",
    Action.ALIGN: "Align the cameras",
    Action.START_IMAGES: "Renew the start images",
}
# These are on offer only where they are a remedy.
_EXEMPTIONS = {
    Action.WAIVE: "Allow one trial without the drift check",
    Action.ACCEPT_OFFSET: "Go on off the reference",
}
_CANCELLED = "Cancelled."
_MOST_VIEWS = 40


class CalibrationNode(ZetaNode):
    """Runs one routine at a time in a thread, and shows its questions on `calibration/state`."""

    def __init__(self) -> None:
        super().__init__("calibration")
        self._take_up(CurrentTask(self, self._change_task).file)
        self._states = topics.CALIBRATION_STATE.publisher(self)
        self._overviews = topics.CALIBRATION_OVERVIEW.publisher(self)
        self._overlays = topics.CALIBRATION_OVERLAY.publisher(self)
        self._dialogue = Dialogue(self._show, self._show_picture)
        self._cell = RosWorkcell(self, self._dialogue.raise_if_cancelled)
        self._trial_check, self._in_use = TrialCheck(), InUse()
        self._worker: threading.Thread | None = None
        # Keeps a check's verdict from landing on a routine that began meanwhile.
        self._turn = threading.Lock()

        self.declare_parameter("further_views", FURTHER_VIEWS)
        self._routines: dict[Action, Callable[[Steps], str]] = {
            Action.CALIBRATE: self._calibrate,
            Action.ALIGN: align,
            Action.START_IMAGES: renew_start_images,
        }
        cameras = self.deployment.cameras
        self._plans = {
            Action.CALIBRATE: ("Calibration", calibration_steps(cameras)),
            Action.ALIGN: ("Alignment", ALIGNMENT_STEPS),
            Action.START_IMAGES: ("Renewal of the start images", renewal_steps(cameras)),
        }
        for action in Action:
            add_trigger(self, f"~/{action}", partial(self._press, action))
        obstacle = self._read_records()
        self._rest(Level.DONE, self._with_standing("", obstacle), obstacle)

        # The check waits for images, so it has a thread of its own.
        self._front = side_node(self, "check")
        self._front.create_service(SelfTest, "calibration/check", self._check)
        self._checker = spin_apart(self._front)

    def finish(self) -> None:
        self._dialogue.cancel()
        if self._worker:
            self._worker.join(2)
        self._checker.shutdown(timeout_sec=1)

    def _take_up(self, task: str) -> None:
        self._start = load_task(task).start_pose.pose
        shipped = cleared_table(self.deployment.robot, task) if self.settings.twin else None
        self._inspector = Inspector(self._start, shipped)

    def _change_task(self, task: str) -> None:
        with self._turn:
            if self._dialogue.running:
                raise ZetaError("A calibration is in progress. Finish or cancel it first.")
            # A rig's tasks share the start images of their start pose.
            if self.settings.twin or (load_task(task).start_pose.pose != self._start).any():
                self._take_up(task)
                obstacle = self._read_records()
                self._rest(Level.DONE, self._with_standing("", obstacle), obstacle)

    def _press(self, action: Action) -> None:
        with self._turn:
            self._dialogue.require(action)
            if action is Action.WAIVE:
                self._trial_check.waived = True
                text = "The next trial may start unchecked. Its record will say so."
                self._rest(Level.DONE, text, self._read_records())
            elif action is Action.ACCEPT_OFFSET:
                self._trial_check.accept_offset()
                text = "Trials may start off the reference. Their records will say so."
                self._rest(Level.DONE, text, self._read_records())
            elif action in self._plans:
                self._trial_check.waived = False
                self._dialogue.begin(*self._plans[action])
                self._worker = threading.Thread(target=self._run, args=(action,), daemon=True)
                self._worker.start()
            else:
                self._dialogue.press(action)

    def _calibrate(self, steps: Steps) -> str:
        further = self.get_parameter("further_views").value
        if not 0 <= further <= _MOST_VIEWS:
            raise ZetaError(f"further_views is {further}, and must be from 0 to {_MOST_VIEWS}.")
        return Calibrating(steps, further).run()

    def _run(self, routine: Action) -> None:
        try:
            # Loading it holds up the heartbeat, so that is done before anything moves.
            import_module("scipy.optimize")
            try:
                self._cell.reserve()
                self._cell.look(at_rest=False)  # Only cameras that are there can be identified.
                outcome = self._routines[routine](
                    Steps(self._cell, self._dialogue, self.deployment.records, self._start)
                )
            finally:
                with suppress(ZetaError):  # The bridge has gone, and the launch ends with it.
                    self._cell.free()
            self._conclude(routine, Level.DONE, outcome)
        except Cancelled:
            self._conclude(routine, Level.FAILED, _CANCELLED)
        except (ZetaError, OSError) as error:
            self._conclude(routine, Level.FAILED, str(error))
        except Exception as error:
            self.end(error)

    def _conclude(self, routine: Action, level: Level, outcome: str) -> None:
        progress, obstacle = self._dialogue.progress, self._read_records()
        text = self._with_standing(outcome, obstacle)
        if level is Level.DONE:
            progress = replace(progress, done=len(progress.steps))
            if obstacle and routine is Action.ALIGN and Action.ALIGN in obstacle.remedies:
                # The cameras are in place, and the calibration has yet to learn of it.
                obstacle = replace(obstacle, remedies=(Action.CALIBRATE,))
        elif obstacle is None and outcome != _CANCELLED:
            reason = outcome.partition("\n")[0]
            obstacle = Obstacle(f"{progress.routine} failed. {reason}", (routine,))
        self._dialogue.progress = replace(progress, outcome=outcome)
        self._rest(level, text, obstacle)

    def _read_records(self) -> Obstacle | None:
        """Takes in the calibration in use, and gives what is known to stand in a trial's way."""
        self._in_use = InUse()
        try:
            records = self.deployment.records
            self._in_use = InUse(figures(records), records.in_use()[1].solution.summary())
            ready = self._inspector.prepare(records)
            drift = None if ready else DriftVerdict("unknown", NO_START_IMAGES, {})
            return self._trial_check.obstacle(records, drift)
        except (ZetaError, OSError) as error:
            return Obstacle(str(error), (Action.CALIBRATE,))

    def _with_standing(self, outcome: str, obstacle: Obstacle | None) -> str:
        in_use = self._in_use.figures.get("In use")
        lines = outcome, f"In use: {in_use}." if in_use else "", obstacle.text if obstacle else ""
        return "\n".join(dict.fromkeys(filter(None, lines)))

    def _rest(self, level: Level, text: str, obstacle: Obstacle | None) -> None:
        remedies = obstacle.remedies if obstacle else ()
        choices = _MENU | {it: label for it, label in _EXEMPTIONS.items() if it in remedies}
        progress = self._dialogue.progress
        self._dialogue.rest(Prompt(level, text, choices, progress, obstacle, self._in_use))

    def _check(self, _: SelfTest.Request, response: SelfTest.Response) -> SelfTest.Response:
        facts: dict[str, str] = {}
        try:
            if self._dialogue.running:
                raise ZetaError("A calibration is in progress. Finish or cancel it first.")
            records = self.deployment.records
            drift = self._inspector.inspect(records, self._cell.look)
            with self._turn:
                obstacle, facts = self._trial_check.judge(records, drift)
            message = obstacle.text if obstacle else drift.message
        except (ZetaError, OSError) as error:
            self._trial_check.waived, message = False, str(error)
            known = None if self._dialogue.running else self._read_records()
            obstacle = known if known and known.text == message else Obstacle(message)
        with self._turn:
            if not self._dialogue.running:
                self._rest(Level.FAILED if obstacle else Level.DONE, message, obstacle)
        if obstacle and Action.WAIVE in obstacle.remedies:
            message += " Or allow one trial without the check, with calibration/waive."
        response.passed = bytes([obstacle is None])
        blame = Blame.RIG if obstacle else Blame.NOBODY
        response.status = [messages.diagnostic("calibration", blame, message, facts)]
        return response

    def _show(self, prompt: Prompt) -> None:
        statuses = prompt_statuses(prompt)
        self._states.publish(statuses[0])
        self._overviews.publish(DiagnosticArray(status=statuses))

    def _show_picture(self, picture: Image) -> None:
        stamp_ns = self.get_clock().now().nanoseconds
        self._overlays.publish(image_message(messages.header(stamp_ns), picture))
