# @package _global_
# two_stage against its clipping level.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: two_stage
      method.R: 1.5,2,3,5,10
