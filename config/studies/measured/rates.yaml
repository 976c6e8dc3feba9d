# What `zeta study` estimates with, until a work folder has measurements of its own.
# Seconds of one core, for an episode, example, rollout or scene. Bytes for an episode or a stage.
version: 1
rates:
  measured on an AMD EPYC core:
    generate pick_and_place: {seconds: 0.54, bytes: 290000}
    generate serve_sausages: {seconds: 0.51, bytes: 285000}
    generate stack_bowls: {seconds: 0.51, bytes: 355000}
    generate stack_cubes: {seconds: 0.41, bytes: 212000}
    generate open_fryer: {seconds: 0.25, bytes: 203000}
    generate water_flower: {seconds: 0.38, bytes: 320000}
    train tiny: {seconds: 0.0031, bytes: 11800000}
    evaluate tiny: {seconds: 0.7}
    inspect tiny: {seconds: 2.8, bytes: 650000}
    train small: {seconds: 4.3, bytes: 4090000000}
    evaluate small: {seconds: 20}
  scaled by parameters from those of small, and not measured:
    train large: {seconds: 50, bytes: 48000000000}
    evaluate large: {seconds: 230}
