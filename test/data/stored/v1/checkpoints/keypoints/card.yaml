version: 1
name: toy
state: eef_delta
action: eef_delta
rate_hz: 10.0
checkpoint: sha256:848463be098db764aaff40863422f84f3c08c83047dec30bc8d713fc9b917ee2
pretrain_embodiments: []
pretrain_tasks: []
posttrain_embodiments:
- franka_robotiq
- ur5e_umi
