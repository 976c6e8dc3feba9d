"""Requests per second of `zeta serve`, beside openpi's server with the same model.

Each client waits for its reply before it asks again. Short rounds alternate between the servers,
so that both meet the same load. openpi's server is not on PyPI: without a checkout of it, the
baseline is `zeta serve` with one client, which leaves nothing to batch. No server can be quicker
than the model alone, which is timed in the same rounds.
"""

import argparse
import asyncio
import os
import socket
import subprocess
import sys
import time
from itertools import product

import numpy as np
import psutil
from ratios import ZETA, ratio, skipped
from websockets.asyncio.client import connect

from zeta_ros.interface.observation import Observation
from zeta_ros.learning.policy import LocalPolicy
from zeta_ros.policy import wire

CLOCKS = ("second", "CPU second")
MODEL = "the model alone"
KEYS = ("prompt", "observation/image", "observation/wrist_image", "observation/state")
IMAGE = np.random.default_rng(0).integers(256, size=(224, 224, 3), dtype=np.uint8)
VALUES = "open the air fryer", IMAGE, IMAGE, np.zeros((4, 7), np.float32)


def openpi_server(checkout, name, port):
    sys.path += [f"{checkout}/src", f"{checkout}/packages/openpi-client/src"]
    from openpi.serving.websocket_policy_server import WebsocketPolicyServer

    policy = LocalPolicy(name)
    policy.prepare("warm up")

    class Adapter:
        def infer(self, request):
            return {"actions": policy.infer_batch([Observation(0, *map(request.get, KEYS))])[0]}

    WebsocketPolicyServer(Adapter(), "127.0.0.1", int(port)).serve_forever()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


async def join(process, port):
    while process.poll() is None:
        try:
            client = await connect(f"ws://127.0.0.1:{port}", compression=None, proxy=None)
        except ConnectionRefusedError:
            await asyncio.sleep(0.5)
        else:
            await client.recv()
            return client
    sys.exit("A server did not start.")


def model_alone(policy, count, requests):
    """As `measure`, for calls in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(requests // count):
        policy.infer_batch([Observation(0, *VALUES)] * count)
    seconds = time.perf_counter() - wall, time.process_time() - cpu
    return [requests // count * count / each for each in seconds]


async def measure(process, port, count, requests):
    """Requests for each second that passes, and for each second of the server's CPU."""
    frame = wire.pack(dict(zip(KEYS, VALUES, strict=True)))

    async def ask(client, times):
        for _ in range(times):
            await client.send(frame)
            assert wire.unpack(await client.recv())["actions"].shape == (12, 7)

    clients = [await join(process, port) for _ in range(count)]
    await asyncio.gather(*(ask(client, 2) for client in clients))
    wall, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    await asyncio.gather(*(ask(client, requests // count) for client in clients))
    seconds = time.perf_counter() - wall, sum(process.cpu_times()[:2]) - cpu
    await asyncio.gather(*(client.close() for client in clients))
    return [requests // count * count / each for each in seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    checkout = os.environ.get("ZETA_OPENPI")
    parser.add_argument("openpi", nargs="?", default=checkout, help="a checkout, or ZETA_OPENPI")
    parser.add_argument("--policy", default="tiny")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--requests", type=int, default=200, help="in each round")
    arguments = parser.parse_args()
    commands = {"zeta": [ZETA, "serve", arguments.policy, "--port"]}
    if arguments.openpi:
        commands["openpi"] = [sys.executable, __file__, "peer", arguments.openpi, arguments.policy]
    else:
        skipped("openpi's server", "it is not on PyPI; set ZETA_OPENPI to a checkout")
    ports = {name: free_port() for name in commands}
    servers = {
        name: psutil.Popen([*command, ports[name]], stdout=subprocess.DEVNULL)
        for name, command in commands.items()
    }
    cases, policy = list(product([*servers, MODEL], (1, 10))), LocalPolicy(arguments.policy)

    def rate(name, count):
        if name == MODEL:
            return model_alone(policy, count, arguments.requests)
        return asyncio.run(measure(servers[name], ports[name], count, arguments.requests))

    try:
        rounds = [[rate(*case) for case in cases] for _ in range(arguments.rounds)]
    finally:
        for server in servers.values():
            server.terminate()
            server.wait()
    rates = dict(zip(cases, np.median(rounds, axis=0), strict=True))
    if not arguments.openpi:
        rates["unbatched", 10] = rates["zeta", 1]
    for (peer, count), rate_of_peer in rates.items():
        if peer == "zeta":
            continue
        for clock, ours, theirs in zip(CLOCKS, rates["zeta", count], rate_of_peer, strict=True):
            what = f"requests per {clock}, {count} at a time"
            ratio(what, ours, peer, theirs, "{:.0f}", more_is_better=True)


if __name__ == "__main__":
    openpi_server(*sys.argv[2:]) if sys.argv[1:2] == ["peer"] else main()
