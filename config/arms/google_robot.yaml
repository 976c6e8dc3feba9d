version: 1
# This project's choice: the vendor publishes none.
acceleration: [5, 5, 5, 5, 5, 5, 5]  # rad/s^2
jerk: [250, 250, 250, 250, 250, 250, 250]  # rad/s^3
# Inverse kinematics for a start pose begins here, which picks the elbow and wrist branch.
posture: [0.2, 0.7, 0, 1.9, 0, -0.4, -3.14]
