"""The one description of the nodes, for `ros2 launch`, `zeta up` and `zeta demo`."""

import json
import os
import shutil
import signal
import sys
from ctypes.util import find_library
from dataclasses import dataclass

from zeta_ros.bringup.dds import ros_environment
from zeta_ros.bringup.settings import Settings
from zeta_ros.errors import ZetaError
from zeta_ros.paths import share

# After a node has died the others live this long, to stop the arm and record the cause.
GRACE_SECONDS = 2.0
MAX_RESTARTS = 3
# By default glibc gives each image's memory back to the kernel, and faults it in again for the
# next. That makes a subscriber several times slower, and it drops frames.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


@dataclass(frozen=True)
class Process:
    """One node's process, as both launchers start it."""

    name: str
    program: list[str]
    namespace: str
    remappings: dict[str, str]
    parameters: dict[str, object]
    environment: dict[str, str]

    @property
    def ros_arguments(self) -> list[str]:
        """All but the names. ROS reads a value as YAML, and only quotes keep `007` a text."""
        arguments = ["--disable-external-lib-logs"]
        for name, value in self.parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return arguments

    @property
    def command(self) -> list[str]:
        command = [*self.program, "--ros-args", *self.ros_arguments]
        for name, new_name in ({"__ns": self.namespace} | self.remappings).items():
            command += ["-r", f"{name}:={new_name}"]
        return command

    def should_restart(self, exit_code: int, restarts: int) -> bool:
        """A killed logger resumes its session, unless it keeps dying."""
        return self.name == "logger" and exit_code < 0 and restarts < MAX_RESTARTS

    def failure(self, exit_code: int, restarts: int) -> ZetaError:
        """The error that ends the launch."""
        how = f"was killed ({signal.strsignal(-exit_code)})" if exit_code < 0 else "failed"
        if restarts == MAX_RESTARTS:
            session = self.parameters["out"]
            how += f" after {restarts} restarts. Launch with out:={session} to resume"
        return ZetaError(f"The {self.name} node {how}.")


def processes(settings: Settings) -> list[Process]:
    """The robot's nodes. When one ends for good, so do the others."""
    robot = ("twin",) if settings.twin else ("driver", "cameras")
    drivers = ("teleop",) if settings.teleoperated else ("policy", "logger")
    calibration = () if settings.unattended else ("calibration",)
    # The twin's calibration node renders the start images that a real rig has saved.
    rendering = ("twin", "calibration") if settings.twin else ()
    return [
        Process(
            name,
            [sys.executable, "-m", "zeta_ros.nodes", name],
            settings.ros_namespace,
            _remappings(settings),
            settings.model_dump(),
            ros_environment(settings.network)
            | KEEP_MEMORY
            | {
                "MUJOCO_GL": gl_backend() if name in rendering else "disable",
                # The matrices are tiny, and idle BLAS threads spin.
                "OPENBLAS_NUM_THREADS": "1",
                "PYTHONUNBUFFERED": "1",
                "RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{severity}] {message}",
            },
        )
        for name in (*robot, "bridge", "frames", *calibration, *drivers)
    ]


def viewers(settings: Settings) -> list[Process]:
    """RViz, if it is asked for. The robot runs on when it is closed."""
    if not settings.rviz:
        return []
    if (program := shutil.which("rviz2")) is None:
        raise ZetaError(
            "rviz:=true needs RViz, and rviz2 is not on the PATH. In a ROS 2 installation, run: "
            "sudo apt install ros-jazzy-rviz2"
        )
    # This loads MuJoCo, which fixes its renderer then: callers of gl_backend must come first.
    from zeta_ros.bringup.deployment import Deployment

    layout, base = share() / "config/zeta.rviz", Deployment(settings).robot.base_frame
    return [
        Process(
            "rviz",
            [program, "--display-config", str(layout), "--fixed-frame", base],
            settings.ros_namespace,
            _remappings(settings),
            {"use_sim_time": settings.twin},
            ros_environment(settings.network),
        )
    ]


def _remappings(settings: Settings) -> dict[str, str]:
    """Only hardware without a namespace of its own uses ROS's global topics."""
    if settings.twin or settings.namespace:
        return {f"/{topic}": topic for topic in ("tf", "tf_static", "clock", "diagnostics")}
    return {}


def partners(settings: Settings) -> set[str]:
    """The arm stops when one of these nodes falls silent."""
    watched_otherwise, needless = {"bridge", "driver", "twin"}, {"frames"}
    return {process.name for process in processes(settings)} - watched_otherwise - needless


def banner(settings: Settings) -> str:
    robot = f"SIMULATED TWIN of {settings.embodiment}: no hardware is connected"
    if not settings.twin:
        robot = f"REAL HARDWARE: {settings.rig}. Keep the emergency stop within reach"
    return f"*** {robot} ***\nNamespace {settings.ros_namespace}, saving to {settings.out}"


def gl_backend() -> str:
    """Software rendering needs no GPU or display. MUJOCO_GL overrides it."""
    if os.environ.get("MUJOCO_GL", "disable") != "disable":
        return os.environ["MUJOCO_GL"]
    if find_library("OSMesa") is None:
        raise ZetaError("The twin needs a renderer. Run: sudo apt install libosmesa6")
    return "osmesa"
