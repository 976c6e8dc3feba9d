"""All that speaks ROS 2 and is not itself a node: topics, messages and clients."""

from queue import SimpleQueue

# Requests that this process's node should end: from a signal, or from the node itself. Ctrl-C comes
# twice, from the terminal and from the launcher, and a second handler that interrupts the first
# would wait for ever for an Event's lock. This queue is made to be used so.
ENDING = SimpleQueue[None]()
