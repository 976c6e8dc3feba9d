# Which way of writing states and actions carries over to other robots?
version: 1
protocol: strict
variants:
  absolute/world_delta:
    state: absolute
    action: world_delta
    paper: {source: 87.7, appearance: 86.3, gripper: 82.6, arm: 38.5, full: 33.9, average: 60.3}
  absolute/eef_delta:
    state: absolute
    action: eef_delta
    paper: {source: 92.6, appearance: 91.8, gripper: 88.2, arm: 39.9, full: 38.6, average: 64.6}
  eef_delta/world_delta:
    state: eef_delta
    action: world_delta
    paper: {source: 87.8, appearance: 88.0, gripper: 77.2, arm: 69.8, full: 58.4, average: 73.4}
  eef_delta/eef_delta:
    state: eef_delta
    action: eef_delta
    paper: {source: 91.5, appearance: 90.0, gripper: 78.3, arm: 74.3, full: 60.4, average: 75.7}
comparisons:
  Representation: {budget: total}
