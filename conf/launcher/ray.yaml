# @package _global_
# A local Ray, or the cluster at hydra.launcher.ray.init.address; needs the `ray` extra.
defaults:
  - override /hydra/launcher: ray
hydra:
  mode: MULTIRUN
  launcher:
    ray:
      init:
        include_dashboard: false
      remote:
        num_cpus: 1
