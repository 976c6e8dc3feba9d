"""The description of the nodes, as `ros2 launch` wants it."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch.events.process import ProcessExited

from zeta_ros.bringup.description import GRACE_SECONDS, Process, banner, processes
from zeta_ros.bringup.settings import Settings, resolve
from zeta_ros.bringup.standalone import require_ros
from zeta_ros.errors import ZetaError, unknown
from zeta_ros.paths import config_names


def launch_description(embodiment: str) -> LaunchDescription:
    fields = {name: f for name, f in Settings.model_fields.items() if name != "embodiment"}
    declared = [
        DeclareLaunchArgument(
            name,
            default_value=str(field.default).lower(),
            description=field.description,
            choices=config_names("task", simulated=True) if name == "task" else None,
        )
        for name, field in fields.items()
    ]

    def bring_up(context: LaunchContext) -> list[Action]:
        # ros2 launch ignores an unknown argument, and `rigg:=twin` must not reach a real arm.
        for word in context.argv:
            if (name := word.partition(":=")[0]) not in fields and ":=" in word:
                raise unknown("argument", name, fields)
        require_ros()
        given = {name: context.launch_configurations[name] for name in fields}
        settings = resolve(given | {"embodiment": embodiment})
        return [LogInfo(msg=banner(settings)), *map(_execute, processes(settings))]

    return LaunchDescription([*declared, OpaqueFunction(function=bring_up)])


def _execute(process: Process) -> ExecuteProcess:
    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown:
            return []
        if process.restarts_after(event.returncode):
            return [_execute(process)]
        if event.returncode == 0:
            return [Shutdown(reason=f"the {process.name} node ended")]
        return [TimerAction(period=GRACE_SECONDS, actions=[OpaqueFunction(function=fail)])]

    def fail(_: LaunchContext) -> None:
        # An exception is the only way to make ros2 launch exit with a failure.
        raise ZetaError(f"The {process.name} node failed.")

    return ExecuteProcess(
        cmd=process.command,
        name=process.name,
        additional_env=process.environment,
        output="screen",
        on_exit=on_exit,
    )
