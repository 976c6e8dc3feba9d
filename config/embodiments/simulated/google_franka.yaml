version: 1
title: Google Robot with the Franka hand
parts: {arm: google_robot, gripper: franka_hand}
base_frame: base_link
# Where the twin stands the base, in the task frame.
base_position: [-0.7, 0.17, -0.45]
