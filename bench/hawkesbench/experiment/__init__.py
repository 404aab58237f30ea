"""The method contract, trials, the result store and curves."""
