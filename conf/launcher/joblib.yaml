# @package _global_
# Jobs side by side on this machine.
defaults:
  - override /hydra/launcher: joblib
hydra:
  mode: MULTIRUN
