# The generated robots that pretraining uses. Each range is drawn from evenly; lengths are in metres.
# A change here makes other robots under the same names: generate their datasets again.
version: 1
seed: 0
# The paper's figures.
link_scale: [0.7, 1.3]
colours: [6, 8]
saturation: [0, 0.46]
# The paper names these, and this project chooses the ranges.
brightness: [0.12, 0.95]
finger_length: [0.045, 0.13]
finger_width: [0.014, 0.026]
finger_thickness: [0.006, 0.018]
finger_rotation_degrees: [0, 25]
tip_block_share: 0.5
plank_height: [0.04, 0.09]
plank_width: [0.1, 0.22]
plank_tops: [flat, round, peaked]
plank_layers: [1, 2]
# A base stands behind the task frame's origin by a sum: `fixed`, each region's figure times its
# scale, and `gripper` times the length of plank and finger. This is a fit to the furthest that a
# robot can stand and still reach every object, less 25 mm.
stand_off:
  fixed: -0.074
  regions: {base: -0.069, upper_arm: 0.196, elbow: 0.287, forearm: 0.265, wrist: 0.104, flange: 0.035}
  gripper: 0.661
# How often a robot is drawn again, until benchmarks/pool_reach.py finds no pose that it misses.
redraws: {
  pool_020: 1, pool_026: 1, pool_077: 1, pool_079: 1, pool_092: 1, pool_101: 1, pool_105: 1,
  pool_128: 1, pool_143: 1, pool_158: 1, pool_188: 1, pool_189: 1, pool_196: 2, pool_197: 2,
  pool_198: 1, pool_208: 1, pool_211: 1, pool_220: 1, pool_245: 1, pool_248: 1, pool_252: 1,
  pool_255: 1, pool_271: 1, pool_280: 1, pool_332: 1, pool_343: 1, pool_350: 1, pool_352: 1,
  pool_358: 1, pool_379: 1, pool_389: 1, pool_430: 1, pool_436: 1, pool_442: 1, pool_446: 1,
  pool_452: 1, pool_489: 1, pool_505: 1
}
