version: 1
name: toy
state: absolute
action: world_delta
rate_hz: 10.0
checkpoint: sha256:020138cce92a50b29b3a0e7c1eef093d1845d5b8eed921c69a2f7a9642fd3820
pretrain_embodiments:
- franka_robotiq
- ur5e_umi
pretrain_tasks:
- reach
posttrain_embodiments: []
