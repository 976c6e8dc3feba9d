image_width: 1280
image_height: 720
camera_name: third
camera_matrix:
  rows: 3
  cols: 3
  data: [937.8320632897686, 0.0, 639.5, 0.0, 937.8320632897686, 359.5, 0.0, 0.0, 1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0.0, 0.0, 0.0, 0.0, 0.0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [937.8320632897686, 0.0, 639.5, 0.0, 0.0, 937.8320632897686, 359.5, 0.0, 0.0,
    0.0, 1.0, 0.0]
