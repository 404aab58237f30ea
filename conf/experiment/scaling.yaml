# @package _global_
# The law: T50 against log d.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: bayes,two_stage
      d: 16,32,64,128,256
