# `hawkesbench run --cfg job` prints every option with its default, and docs/sweeps.md describes them.
defaults:
  - schema
  - _self_
  - method: bayes
  - scenario: weak
  - launcher: null
  - experiment: null
  - override hydra/job_logging: disabled

hydra:
  output_subdir: .hydra
  job:
    name: hawkesbench
    chdir: false
  help:
    template: |
      usage: hawkesbench run [-m] [KEY=VALUE ...]

      With -m, a list such as d=8,16 is swept. A method or scenario may be a .py file.
      `hawkesbench list` describes these choices:

      $APP_CONFIG_GROUPS
      Options and their defaults:

      $CONFIG
      For Hydra's own flags, use --hydra-help.
