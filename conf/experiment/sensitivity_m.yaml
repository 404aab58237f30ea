# @package _global_
# two_stage against the size of its candidate sets.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: two_stage
      method.m: 2,3,4,8,16
