"""A Ray cluster of two nodes on loopback, until standard input closes.

It prints the head's address, and the process id of the other node's raylet.
"""

import sys

from ray.cluster_utils import Cluster

from zeta_ros.learning.study.cluster import node_options, without_services
from zeta_ros.learning.study.hardware import Hardware

options = node_options(Hardware(workers=1))
with without_services():
    cluster = Cluster(initialize_head=True, head_node_args=options)
    node = cluster.add_node(**options)
print(cluster.address, node.all_processes["raylet"][0].process.pid, flush=True)
sys.stdin.read()
cluster.shutdown()
