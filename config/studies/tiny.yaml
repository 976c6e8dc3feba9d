# At the scale small, this trains the shipped checkpoint `tiny` and scores it on generated robots
# that pretraining never saw. It names no target, so that none can sway the choice of recipe.
version: 1
protocol: strict
source: franka_robotiq
tasks: [open_fryer, water_flower]
targets: []
held_out: 12
posttrain:
  recipe:
    augmentation: {colour: 0.15, limbs: 6}
scales:
  small:
    posttrain: {episodes: 384, recipe: {steps: 3000}}
