# @package _global_
# The Ray cluster at RAY_ADDRESS or hydra.launcher.ray.init.address, else a local one; needs the `ray` extra.
defaults:
  - override /hydra/launcher: ray
hydra:
  mode: MULTIRUN
  launcher:
    ray:
      init:
        include_dashboard: false
        # The launcher would set this, and Ray refuses it when it joins a cluster.
        object_store_memory: null
      remote:
        num_cpus: 1
