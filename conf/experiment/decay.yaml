# @package _global_
# T50 against the decay beta, at one weight.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: bayes,two_stage
      scenario.beta: 0.5,1,2,4
