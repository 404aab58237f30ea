"""The built-in methods. They use only what an outside plugin can."""
