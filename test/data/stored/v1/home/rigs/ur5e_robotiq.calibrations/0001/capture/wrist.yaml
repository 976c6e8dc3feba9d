image_width: 320
image_height: 240
camera_name: wrist
camera_matrix:
  rows: 3
  cols: 3
  data: [199.71353788206216, 0.0, 159.5, 0.0, 199.71353788206216, 119.5, 0.0, 0.0,
    1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.055, 0.06, 0.0004, -0.0006, -0.02]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [199.71353788206216, 0.0, 159.5, 0.0, 0.0, 199.71353788206216, 119.5, 0.0,
    0.0, 0.0, 1.0, 0.0]
