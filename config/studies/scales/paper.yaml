# The paper's counts, for a cluster with GPUs.
version: 1
tasks: [serve_sausages, stack_bowls, stack_cubes]
targets: [franka_logo, franka_green, franka_umi, ur5e_franka, google_franka, ur5e_umi, google]
preset: large
pretrain: {sources: 512, episodes: 640000, turn: 25, recipe: {steps: 120000, batch: 320}}
posttrain: {episodes: 40000, recipe: {steps: 100000, batch: 160}}
runs: 3
rollouts: 100
shard: 1000
