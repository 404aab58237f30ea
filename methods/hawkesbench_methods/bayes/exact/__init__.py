"""The paper's model, fitted by its exact likelihood. `docs/bayes.md` describes it."""
