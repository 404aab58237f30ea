# @package _global_
# T50 against the in-degree k, at one weight.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: bayes,two_stage
      scenario.alpha: 0.15
      scenario.k: 1,2,3,4,6
