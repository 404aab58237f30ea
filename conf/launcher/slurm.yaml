# @package _global_
# A Slurm job array; needs the `slurm` extra, and `out` on a shared file system.
defaults:
  - override /hydra/launcher: submitit_slurm
memory_limit_gb: 14
hydra:
  mode: MULTIRUN
  launcher:
    cpus_per_task: 4
    mem_gb: 16
    timeout_min: 240
