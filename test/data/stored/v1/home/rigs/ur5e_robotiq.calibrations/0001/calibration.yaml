version: 1
date: '2027-01-02T07:56:19Z'
setup:
  embodiment: ur5e_robotiq
  gripper: robotiq
  mount: first
  cameras:
    wrist: realsense 000000001569
    third: realsense 000000001887
solution:
  eef_T_wrist_camera:
    position: [0.07057185514490318, 0.0017051612537414558, -0.10024844603353375]
    quaternion_xyzw: [-0.18079996166577816, -0.15654778807278824, 0.6895572975710712,
      0.6836043426410132]
    uncertainty_mm: 0.13367986943132892
    uncertainty_degrees: 0.05399068473971491
  base_T_task:
    position: [0.5892593497224318, 0.011623867257065122, 0.007290790095264456]
    quaternion_xyzw: [0.005104583581700863, 0.0004975839651810943, 0.009502950758775204,
      0.9999416930819173]
    uncertainty_mm: 0.017824030414605223
    uncertainty_degrees: 0.010384346835165611
  task_T_third_camera:
    position: [0.24447645999350115, -0.8057825618467468, 0.6539441884208995]
    quaternion_xyzw: [-0.8582924268259295, -0.17673913054658033, 0.09456634402948884,
      0.47239241776704205]
    uncertainty_mm: 4.192213260815944
    uncertainty_degrees: 0.31988153529417607
  lenses:
    wrist:
      intrinsics:
        width: 320
        height: 240
        fx: 199.71353788206216
        fy: 199.71353788206216
        cx: 159.5
        cy: 119.5
        distortion: [-0.055, 0.06, 0.0004, -0.0006, -0.02]
      source: given
      noise_pixels: 0.020298523209312906
    third:
      intrinsics:
        width: 1280
        height: 720
        fx: 937.8320632897686
        fy: 937.8320632897686
        cx: 639.5
        cy: 359.5
        distortion: [0.0, 0.0, 0.0, 0.0, 0.0]
      source: given
      noise_pixels: 0.011197329396791732
  print_scale: 1.0
  robot_noise_mm: 0.0040675753421568345
  robot_noise_degrees: 0.0007798672746451102
  held_out_mm:
    '000': 0.0344424731841054
    '001': 0.007643686807848259
    '002': 0.011620163932311047
    '003': 0.027816522059215098
    '004': 0.030482262855699622
    '005': 0.036161952364275426
    '006': 0.04513879148520231
    '007': 0.05640278753682285
  left_out: {}
  warnings: []
touch:
  offset_mm: [0.4, -0.3, 1.2]
