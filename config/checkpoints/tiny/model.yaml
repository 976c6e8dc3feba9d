version: 1
architecture:
  image_size: 64
  vision:
    kind: keypoints
    channels: 32
    keypoints: 24
  vocabulary: 512
  attention:
    layers: 3
    heads: 4
    key_heads: 4
    head_width: 24
    rope_base: 10000.0
    norm_epsilon: 1.0e-05
  language:
    width: 128
    mlp_width: 256
  expert:
    width: 96
    mlp_width: 128
  flow_steps: 2
  language_head: false
recipe:
  steps: 3000
  batch: 64
  optimiser: muon
  learning_rate: 0.004
  backbone_rate_share: 1.0
  weight_decay: 0.05
  draws: 1
  validation_share: 0.03
  save_every: 250
  augmentation:
    shift: 0.03
    colour: 0.15
    spots: 4
    limbs: 6
    still_history: 0.5
  cotrain: null
