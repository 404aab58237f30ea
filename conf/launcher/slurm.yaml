# @package _global_
# A Slurm job array; needs the `slurm` extra, and `out` on a shared file system.
defaults:
  - override /hydra/launcher: submitit_slurm
hydra:
  mode: MULTIRUN
  launcher:
    cpus_per_task: 4
    mem_gb: 16
    timeout_min: 240
    # At its time limit a job is requeued, this many times at most, and goes on from its stored trials.
    max_num_timeout: 20
