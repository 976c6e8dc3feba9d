"""Hands stages to Ray as cores come free, the long ones first so that short ones fill the gaps."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import ray

from zeta_ros.errors import ZetaError
from zeta_ros.learning.study.hardware import Hardware
from zeta_ros.learning.study.stages import Stage
from zeta_ros.learning.study.store import Store
from zeta_ros.learning.study.work import perform

_URGENCY = ("pretrain", "posttrain", "generate", "inspect", "evaluate")
# Ray repeats a stage whose worker or node was lost. It goes on from what is on the disk.
_RETRIES = 3
# How soon a node that joins is put to work.
_POLL_SECONDS = 5


def execute(stages: Sequence[Stage], store: Store, hardware: Hardware) -> Iterator[Stage]:
    """Yields each stage as it is finished."""
    _refuse_misfits(stages, hardware)
    queue, remote = _Queue(stages), ray.remote(perform)
    running: dict[Any, Stage] = {}
    try:
        while queue or running:
            free: Counter[str] = Counter(ray.cluster_resources())
            free["CPU"] = min(free["CPU"], hardware.workers or free["CPU"])
            for stage in running.values():
                free.subtract(hardware.demand(stage))
            for stage in queue.take(free, hardware):
                demand = hardware.demand(stage)
                store.lock(stage).parent.mkdir(parents=True, exist_ok=True)
                store.lock(stage).touch()
                task = remote.options(
                    num_cpus=demand["CPU"], num_gpus=demand["GPU"], max_retries=_RETRIES
                )
                running[task.remote(stage, store, hardware)] = stage
            if not running:
                raise ZetaError("The cluster has lost the nodes that the remaining stages need.")
            for reference in ray.wait(list(running), timeout=_POLL_SECONDS)[0]:
                stage = running.pop(reference)
                _collect(reference, stage)
                queue.release(stage)
                yield stage
    finally:
        for reference in running:
            ray.cancel(reference, force=True)


class _Queue:
    def __init__(self, stages: Sequence[Stage]) -> None:
        self._order = {stage: index for index, stage in enumerate(stages)}
        self._unmet: Counter[Stage] = Counter()
        self._followers: dict[Stage, list[Stage]] = defaultdict(list)
        self._ready: dict[str, list[tuple[int, Stage]]] = {kind: [] for kind in _URGENCY}
        for stage in stages:
            for need in set(stage.needs) & self._order.keys():
                self._unmet[stage] += 1
                self._followers[need].append(stage)
            if not self._unmet[stage]:
                self._push(stage)

    def __bool__(self) -> bool:
        return any(self._ready.values())

    def take(self, free: Counter[str], hardware: Hardware) -> Iterator[Stage]:
        for heap in self._ready.values():
            while heap:
                demand = hardware.demand(heap[0][1])
                if demand["GPU"] > free["GPU"]:
                    break
                if demand["CPU"] > free["CPU"]:
                    return  # Or small stages would keep a wide one waiting for ever.
                free.subtract(demand)
                yield heapq.heappop(heap)[1]

    def release(self, finished: Stage) -> None:
        for stage in self._followers.pop(finished, ()):
            self._unmet[stage] -= 1
            if not self._unmet[stage]:
                self._push(stage)

    def _push(self, stage: Stage) -> None:
        heapq.heappush(self._ready[stage.kind], (self._order[stage], stage))


def _refuse_misfits(stages: Sequence[Stage], hardware: Hardware) -> None:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    for stage in {stage.kind: stage for stage in stages}.values():
        demand = hardware.demand(stage)
        if not any(all(node.get(key, 0) >= demand[key] for key in demand) for node in nodes):
            raise ZetaError(
                f"No node has the {demand['CPU']:g} CPU and {demand['GPU']:g} GPU that it takes "
                f"to {stage.kind}. Lower --processes, or leave out --gpu."
            )


def _collect(reference: Any, stage: Stage) -> None:
    try:
        ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        # Any other error in a worker is a fault of the program, and keeps its traceback.
        if not isinstance(cause, ZetaError | OSError | ray.exceptions.RayError):
            raise
        raise ZetaError(
            f"The stage {stage.kind}/{stage.key} failed: {str(cause)[:1000]}\n"
            "What is finished is kept, and the same command goes on from there."
        ) from None
