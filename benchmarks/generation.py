"""Demonstrations per second of CPU, beside plain MuJoCo loops over the same scenes; and memory.

A plain loop builds the same model, replays the episode's servo commands at the scene's own time
step, and draws both cameras for each frame with `mujoco.Renderer`. It runs no controller, labels
nothing, fails no attempt and writes no file, all of which ours pays for. Everything has one thread.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from ratios import ratio

from zeta_ros.bringup.description import gl_backend

os.environ |= {"MUJOCO_GL": gl_backend(), "LP_NUM_THREADS": "0"}

import mujoco
import numpy as np

from zeta_ros.interface.camera import nominal_camera
from zeta_ros.interface.observation import CAMERAS, IMAGE_SIZE
from zeta_ros.learning.dataset.writer import DatasetWriter
from zeta_ros.learning.demonstrations import DEFAULT_NOISE, Demonstrator, Order, generate
from zeta_ros.twin.randomisation.assets import Assets
from zeta_ros.twin.world import COARSE, FINE

ROBOT, SEED = "franka", 11
LOOPS = {
    "at the cameras' own sizes": "cameras",
    "at 224 px with MuJoCo's default effects": "defaults",
    "at 224 px with our effects off": "bare",
}


def ours(task, numbers):
    with (
        TemporaryDirectory() as folder,
        DatasetWriter(Path(folder), with_plans=True, with_labels=True) as writer,
    ):
        yield from generate(writer, [Order(ROBOT, task, number) for number in numbers], SEED)


def replays(task, numbers):
    """Each episode's model, first positions, commands, and number of frames."""
    expert, log = Demonstrator(ROBOT, task), []
    world = expert.world
    step, reset = world.step, world.reset

    def logged_reset(scene):
        reset(scene)
        log[:] = [world.data.qpos.copy()]

    def logged_step(command):
        step(command)
        log.append(world.data.ctrl.copy())

    world.step, world.reset = logged_step, logged_reset
    for number in numbers:
        frames = sum(1 for _ in expert.episode(number, SEED, DEFAULT_NOISE, Assets()))
        yield world.model, log[0], log[1:], frames


def plain(episodes, kind):
    renderers, last = {}, None
    for model, qpos, commands, frames in episodes:
        model.opt.timestep = FINE.tick_ns / FINE.substeps / 1e9
        if model is not last:
            for renderer in set(renderers.values()):
                renderer.close()
            renderers, last = renderers_for(model, kind), model
        data = mujoco.MjData(model)
        data.qpos[:] = qpos
        steps = round(len(commands) * COARSE.tick_ns / 1e9 / model.opt.timestep / frames)
        for frame in range(frames):
            data.ctrl[:] = commands[frame * len(commands) // frames]
            mujoco.mj_step(model, data, steps)
            for name, renderer in renderers.items():
                renderer.update_scene(data, name)
                renderer.render()
    for renderer in set(renderers.values()):
        renderer.close()


def renderers_for(model, kind):
    visual, usual = model.vis, mujoco.MjSpec().compile().vis
    sizes = {name: nominal_camera(name).twin_size for name in CAMERAS}
    if kind == "cameras":
        visual.global_.offwidth, visual.global_.offheight = np.max(list(sizes.values()), axis=0)
        return {name: mujoco.Renderer(model, h, w) for name, (w, h) in sizes.items()}
    if kind == "defaults":
        for key in ("shadowsize", "offsamples", "numslices", "numstacks", "numquads"):
            setattr(visual.quality, key, getattr(usual.quality, key))
        model.light_castshadow[:] = True
    return dict.fromkeys(CAMERAS, mujoco.Renderer(model, IMAGE_SIZE, IMAGE_SIZE))


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compare(task, count):
    list(ours(task, range(100, 102)))
    numbers = range(count)
    mine = cpu_seconds(list, ours(task, numbers)) / count
    for title, kind in LOOPS.items():
        # The slow loops get fewer episodes, so each side is compared by the frame.
        episodes = list(replays(task, numbers))
        mean_frames = np.mean([episode[3] for episode in episodes])
        episodes = episodes if kind == "bare" else episodes[:1]
        plain([(*episodes[0][:2], episodes[0][2][:9], 1)], kind)
        theirs = cpu_seconds(plain, episodes, kind) / sum(episode[3] for episode in episodes)
        what, peer = f"CPU for a frame of {task}", f"plain loop {title}"
        ratio(what, 1000 * mine / mean_frames, peer, 1000 * theirs, "{:.1f} ms")


def memory(count):
    marks = {count: 0.0, 10 * count: 0.0}
    for done in ours("pick_and_place", range(10 * count)):
        if done in marks:
            marks[done] = psutil.Process().memory_info().rss / 1e6
    print("memory:", "; ".join(f"{mb:.0f} MB after {done} episodes" for done, mb in marks.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--memory", type=int, metavar="N", help="after N and 10 N episodes instead")
    options = parser.parse_args()
    if options.memory:
        memory(options.memory)
    else:
        for name in ("pick_and_place", "stack_cubes"):
            compare(name, options.episodes)
