version: 1
title: Franka FR3 with the Franka hand
parts: {arm: fr3, gripper: franka_hand}
base_frame: fr3_link0
# Where the twin stands the base, in the task frame.
base_position: [-0.8, 0, 0]
