"""Trials, workers, jobs, the store, the search for a transition, tuning and planning."""
