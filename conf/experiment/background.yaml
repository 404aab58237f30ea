# @package _global_
# T50 against the background rate, which all nodes share.
trials: 50
scenario:
  mu_max: ${.mu_min}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: bayes,two_stage
      scenario.mu_min: 0.01,0.05,0.2,1,5
