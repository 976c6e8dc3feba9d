# Goes through every stage in seconds, and learns nothing.
version: 1
tasks: [stack_cubes]
targets: [franka_green, franka_umi, ur5e_franka, google]
preset: tiny
recipe: {steps: 2, batch: 4, validation_share: 0}
pretrain: {sources: 4, episodes: 4, turn: 1}
posttrain: {episodes: 1}
inspect: {scenes: 2, umap: false}
runs: 1
rollouts: 1
step_limit: 2
shard: 2
