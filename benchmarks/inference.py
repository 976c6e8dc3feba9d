"""Time for one query of the `small` preset, beside LeRobot's SmolVLA.

Both have the same backbone with all its layers, two images of the same size, an expert of the same
width, twelve rows and the same flow steps. Queries alternate, so that both meet the same load.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from statistics import median

from ratios import ratio, skipped

PROMPT = "open the air fryer"


def timed(query):
    wall, cpu = time.perf_counter(), time.process_time()
    query()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def smolvla(backbone, size, width, layers, steps, float32):
    """Runs in LeRobot's Python: one timed query for each line of input."""
    import torch
    from lerobot.configs import FeatureType, PolicyFeature
    from lerobot.policies.smolvla.configuration_smolvla import SmolVLAConfig
    from lerobot.policies.smolvla.modeling_smolvla import SmolVLAPolicy
    from transformers import AutoTokenizer

    cameras = ("observation.images.third", "observation.images.wrist")
    inputs = dict.fromkeys(cameras, PolicyFeature(FeatureType.VISUAL, (3, 224, 224)))
    config = SmolVLAConfig(
        input_features={**inputs, "observation.state": PolicyFeature(FeatureType.STATE, (28,))},
        output_features={"action": PolicyFeature(FeatureType.ACTION, (7,))},
        vlm_model_name=backbone,
        resize_imgs_with_padding=(size, size),
        num_vlm_layers=layers,
        expert_width_multiplier=width,
        chunk_size=12,
        n_action_steps=12,
        num_steps=steps,
    )
    policy = SmolVLAPolicy(config).to(config.device, torch.float32 if float32 else None)
    halved = sum(p.numel() for p in policy.parameters() if p.dtype == torch.bfloat16)
    print(f"SmolVLA holds {halved / 1e6:.0f} million weights in bfloat16.", file=sys.stderr)
    tokens = AutoTokenizer.from_pretrained(backbone)([PROMPT], return_tensors="pt").input_ids
    batch = {
        **{camera: torch.rand(1, 3, 224, 224) for camera in cameras},
        "observation.state": torch.zeros(1, 28),
        "observation.language.tokens": tokens,
        "observation.language.attention_mask": torch.ones_like(tokens, dtype=torch.bool),
    }
    batch = {key: value.to(config.device) for key, value in batch.items()}
    for _ in sys.stdin:
        result = timed(lambda: policy.predict_action_chunk(dict(batch)).cpu())
        print("RESULT", json.dumps(result), flush=True)


def ask(peer):
    print(file=peer.stdin, flush=True)
    line = next(line for line in peer.stdout if line.startswith("RESULT"))
    return json.loads(line.removeprefix("RESULT"))


def requests(count):
    """What the twin's cameras see during a demonstration."""
    from zeta_ros.bringup.description import gl_backend

    os.environ["MUJOCO_GL"] = gl_backend()
    import numpy as np

    from zeta_ros.interface.observation import Observation
    from zeta_ros.learning.demonstrations import Demonstrator
    from zeta_ros.twin.randomisation.assets import Assets

    expert = Demonstrator("franka_robotiq", "open_fryer")
    frames = list(expert.episode(0, 0, 0, Assets.in_folder(None)))
    state = np.tile(np.float32([0, 0, 0, 0, 0, 0, 1]), (4, 1))
    chosen = [frames[index * len(frames) // count] for index in range(count)]
    return [Observation(0, PROMPT, f.third_image, f.wrist_image, state) for f in chosen]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", nargs="?", default="tiny", help="for SmolVLA, a `small` one")
    parser.add_argument("--lerobot", metavar="PYTHON", help="a Python that has lerobot[smolvla]")
    parser.add_argument("--lerobot-float32", action="store_true", help="in place of its default")
    parser.add_argument("--backbone", default="HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    parser.add_argument("--precision", nargs="+", default=["auto"], help="beside float32")
    parser.add_argument("--queries", type=int, default=8)
    arguments = parser.parse_args()

    import numpy as np

    from zeta_ros.learning.checkpoint import load_checkpoint
    from zeta_ros.learning.policy import LocalPolicy

    sizes = load_checkpoint(arguments.checkpoint).network.architecture
    policies = {p: LocalPolicy(arguments.checkpoint, p) for p in ("float32", *arguments.precision)}
    times, chunks, peer = {name: [] for name in policies}, {name: [] for name in policies}, None
    if arguments.lerobot:
        width = (sizes.expert.width + 0.5) / sizes.language.width
        same = [arguments.backbone, sizes.image_size, width, sizes.attention.layers]
        same += [sizes.flow_steps, arguments.lerobot_float32]
        command = [arguments.lerobot, __file__, "peer", json.dumps(same)]
        peer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for request in requests(arguments.queries + 1):
        if peer:
            times.setdefault("SmolVLA", []).append(ask(peer))
        for name, policy in policies.items():
            times[name].append(timed(lambda: chunks[name].append(policy.infer(request))))  # noqa: B023
    if peer:
        peer.communicate()
    cpu = {}
    for name, results in times.items():
        wall, cpu[name] = map(median, zip(*results[1:], strict=True))
        print(f"{name}: {wall:.0f} ms, {cpu[name]:.0f} ms of CPU")
    if peer:
        ratio(
            "CPU for a query", cpu[arguments.precision[0]], "SmolVLA", cpu["SmolVLA"], "{:.0f} ms"
        )
    else:
        skipped("SmolVLA", "it needs a `small` checkpoint, and LeRobot for --lerobot")
    plain = np.array(chunks["float32"])
    for name in policies:
        rows = np.abs(plain if name == "float32" else np.array(chunks[name]) - plain)
        print(
            f"{name}, {'size of a row' if name == 'float32' else 'difference'} (mean, largest):",
            f"{1000 * rows[..., :3].mean():.3f}, {1000 * rows[..., :3].max():.3f} mm;",
            f"{1000 * rows[..., 3:6].mean():.3f}, {1000 * rows[..., 3:6].max():.3f} mrad",
        )


if __name__ == "__main__":
    smolvla(*json.loads(sys.argv[2])) if sys.argv[1:2] == ["peer"] else main()
