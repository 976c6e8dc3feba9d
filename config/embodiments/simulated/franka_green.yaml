version: 1
title: Franka FR3 with green fingers on the Franka hand
parts: {arm: fr3, gripper: franka_hand, look: green_fingers}
base_frame: fr3_link0
# Where the twin stands the base, in the task frame.
base_position: [-0.8, 0, 0]
