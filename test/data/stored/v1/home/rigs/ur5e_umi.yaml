# The rig of ur5e_umi: UR5e with UMI fingers. Fill in each blank, then run `zeta doctor ur5e_umi`.
# Other values are the defaults. Lengths are in metres.

version: 1
embodiment: ur5e_umi
# Other hardware, such as [panda].
variants: []
# Names how the gripper and wrist camera are mounted. Change it when you remount either, and the
# calibration is asked for again.
mount: first
# A node or the arm silent for this long is a fault.
watchdog_seconds: 0.15

arm:
  driver: ros2_control
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.1
  # The arm's JointState topic, with its leading slash.
  state_topic: /nowhere/n619
  # The controller's topic, with its leading slash.
  command_topic: /nowhere/n697
  # forward_position takes Float64MultiArray; joint_trajectory, JointTrajectory.
  controller: joint_trajectory
  # What the controller puts before the URDF's joint names.
  joint_prefix: ""
  # The controller's ROS domain, if it is another.
  domain_id: null

gripper:
  driver: wsg50
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.5
  # The gripper's address.
  address: robot.invalid
  # Its command port, from its web page.
  port: 1000
  # Grip force, in N.
  force: 20
  # Closing speed, in m/s.
  speed: 0.08

cameras:
  wrist:
    driver: topic
    # An Image topic in rgb8 or bgr8, stamped at capture.
    image_topic: /nowhere/n1362
    # Its CameraInfo topic, if any.
    info_topic: null
    # How many images come each second.
    fps: 30
  third:
    driver: topic
    # An Image topic in rgb8 or bgr8, stamped at capture.
    image_topic: /nowhere/n1584
    # Its CameraInfo topic, if any.
    info_topic: null
    # How many images come each second.
    fps: 30

limits:
  # Of the gripper, in m/s.
  speed: 0.1
  # Of the gripper, in rad/s.
  turn_speed: 1.5
  # The share of each joint's top speed.
  joint_speed_share: 0.5
  # How far a joint may lag before the command waits for it, in rad.
  max_gap: 0.1
  # Holds the whole gripper and wrist, in metres in the task frame.
  workspace:
    lower: [-0.7, -0.5, 0.0]
    upper: [0.45, 0.5, 0.8]
  # Boxes that no moving link may enter: [{lower: [x, y, z], upper: [x, y, z]}].
  keep_out: [{lower: [0.3, 0.3, 0], upper: [0.45, 0.5, 0.4]}]
