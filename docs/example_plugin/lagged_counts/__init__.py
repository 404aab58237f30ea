"""An example method plugin."""
