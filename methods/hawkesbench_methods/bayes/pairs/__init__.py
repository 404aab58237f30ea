"""The general model, fitted to the correlograms of all pairs. `docs/bayes.md` describes it."""
