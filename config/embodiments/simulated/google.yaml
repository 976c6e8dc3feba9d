version: 1
title: Google Robot with its own gripper
parts: {arm: google_robot, gripper: google}
base_frame: base_link
# Where the twin stands the base, in the task frame.
base_position: [-0.7, 0.17, -0.45]
