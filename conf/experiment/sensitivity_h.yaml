# @package _global_
# two_stage against its bin width.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: two_stage
      method.h: 0.01,0.02,0.05,0.1,0.2
