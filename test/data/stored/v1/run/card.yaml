version: 1
name: toy
state: eef_delta
action: eef_delta
rate_hz: 10.0
checkpoint: sha256:899f5a7a60c63cacf7ea03a904ab0b95a9d7ebf32458dd509ea4896e018634cc
pretrain_embodiments: []
pretrain_tasks: []
posttrain_embodiments:
- franka_robotiq
- ur5e_umi
