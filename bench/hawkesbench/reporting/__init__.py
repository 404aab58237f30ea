"""Figures, pages and Weights & Biases."""
