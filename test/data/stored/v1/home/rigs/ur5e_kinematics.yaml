kinematics:
  forearm:
    pitch: 0
    roll: 0
    x: -0.425
    y: 0
    yaw: 0
    z: 0
  shoulder:
    pitch: 0
    roll: 0
    x: 0
    y: 0
    yaw: 0
    z: 0.1625
  upper_arm:
    pitch: 0
    roll: 1.5707963267948966
    x: 0
    y: 0
    yaw: 0
    z: 0
  wrist_1:
    pitch: 0
    roll: 0
    x: -0.3922
    y: 0
    yaw: 0
    z: 0.1333
  wrist_2:
    pitch: 0
    roll: 1.5707963267948966
    x: 0
    y: -0.0997
    yaw: 0
    z: 0
  wrist_3:
    pitch: 3.141592653589793
    roll: 1.5707963267948966
    x: 0
    y: 0.0996
    yaw: 3.141592653589793
    z: 0
