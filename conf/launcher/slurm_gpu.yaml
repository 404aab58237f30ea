# @package _global_
# The same with one GPU for each job; add method.device=cuda.
defaults:
  - slurm
  - _self_
hydra:
  launcher:
    gpus_per_node: 1
    mem_gb: 32
