"""Hydra configs, installed as ``hawkesbench.conf``."""
