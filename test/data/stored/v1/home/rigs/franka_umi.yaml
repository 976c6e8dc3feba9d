# The rig of franka_umi: Franka FR3 with UMI fingers. Fill in each blank, then run `zeta doctor
# franka_umi`. Other values are the defaults. Lengths are in metres.

version: 1
embodiment: franka_umi
# Other hardware, such as [panda].
variants: ["panda", "franka_hand"]
# Names how the gripper and wrist camera are mounted. Change it when you remount either, and the
# calibration is asked for again.
mount: first
# A node or the arm silent for this long is a fault.
watchdog_seconds: 0.15

arm:
  driver: franka
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.1
  # Kilograms on the flange: gripper, fingers, camera and mounts.
  tool_mass: 1.1
  # Their centre of mass in the flange's frame, in metres.
  tool_centre: [0, 0, 0.06]
  # Address of the control unit's own network port.
  address: robot.invalid
  # Outside torque on a joint that stops the arm, in N m.
  collision_torque: 20
  # Outside force on the tool that stops the arm, in N.
  collision_force: 30
  # Refuse to run without a real-time kernel, as Franka advises.
  realtime: true

gripper:
  driver: franka_hand
  # Seconds without feedback that count as a fault.
  feedback_timeout: 0.5
  # Grip force, in N.
  force: 30
  # Closing speed, in m/s.
  speed: 0.08

cameras:
  wrist:
    driver: usb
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
    # A link in /dev/v4l/by-id/: numbers of /dev/video* change.
    device: /nowhere/n1574
  third:
    driver: usb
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
    # A link in /dev/v4l/by-id/: numbers of /dev/video* change.
    device: /nowhere/n1893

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
