# The rig of ur5e_robotiq: UR5e with a Robotiq 2F-85. Fill in each blank, then run `zeta doctor
# ur5e_robotiq`. Other values are the defaults. Lengths are in metres.

version: 1
embodiment: ur5e_robotiq
# Other hardware, such as [panda].
variants: []
# Names how the gripper and wrist camera are mounted. Change it when you remount either, and the
# calibration is asked for again.
mount: first
# A node or the arm silent for this long is a fault.
watchdog_seconds: 0.15

arm:
  driver: ur
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.1
  # Kilograms on the flange: gripper, fingers, camera and mounts.
  tool_mass: 1.1
  # Their centre of mass in the flange's frame, in metres.
  tool_centre: [0, 0, 0.06]
  # Address of the control box.
  address: robot.invalid
  # This arm's factory calibration: the YAML file that ur_calibration writes.
  kinematics: ur5e_kinematics.yaml
  # Smoothing of servoj, in seconds. It adds lag.
  lookahead: 0.05
  # Position gain of servoj.
  gain: 500

gripper:
  driver: robotiq
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.5
  # The adapter's path, under /dev/serial/by-id/.
  device: /nowhere/n1166
  # Grip force, in N.
  force: 30
  # Closing speed, in m/s.
  speed: 0.08

cameras:
  wrist:
    driver: realsense
    # In pixels.
    width: 1280
    # In pixels.
    height: 720
    # Images each second.
    fps: 30
    # null is automatic.
    exposure_ms: null
    # null is automatic.
    white_balance_kelvin: null
    # In quotes, as `rs-enumerate-devices -s` prints it.
    serial: "000000001569"
  third:
    driver: realsense
    # In pixels.
    width: 1280
    # In pixels.
    height: 720
    # Images each second.
    fps: 30
    # null is automatic.
    exposure_ms: null
    # null is automatic.
    white_balance_kelvin: null
    # In quotes, as `rs-enumerate-devices -s` prints it.
    serial: "000000001887"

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
