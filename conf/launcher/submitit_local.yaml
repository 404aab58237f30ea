# @package _global_
# Slurm's code path on this machine, all jobs at once; needs the `slurm` extra.
defaults:
  - override /hydra/launcher: submitit_local
hydra:
  mode: MULTIRUN
  launcher:
    timeout_min: 1440
