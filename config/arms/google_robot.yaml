version: 1
# This project's choice: the vendor publishes none.
acceleration: [5, 5, 5, 5, 5, 5, 5]  # rad/s^2
jerk: [250, 250, 250, 250, 250, 250, 250]  # rad/s^3
# Inverse kinematics for a start pose begins here, which picks the elbow and wrist branch.
# The elbow is out to the side, which keeps the wrist from straightening over the table.
posture: [-0.75, 0.9, 1.37, 1.65, -1.6, 0.87, -2.1]
