version: 1
title: UR5e with the Franka hand
parts: {arm: ur5e, gripper: franka_hand}
base_frame: base_link
# Where the twin stands the base, in the task frame.
base_position: [-0.7, 0, 0]
