# @package _global_
# T50 against the coupling alpha, the paper's open question.
trials: 50
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: bayes,two_stage
      scenario.alpha: 0.05,0.1,0.2,0.3,0.4,0.45
