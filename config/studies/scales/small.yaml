# For a laptop's CPU.
version: 1
tasks: [serve_sausages, stack_bowls, stack_cubes]
targets: [franka_logo, franka_green, franka_umi, ur5e_franka, google_franka, ur5e_umi, google]
preset: tiny
pretrain: {sources: 512, episodes: 1024, turn: 2, recipe: {steps: 1500}}
posttrain: {episodes: 240, recipe: {steps: 2500}}
runs: 1
rollouts: 10
shard: 48
