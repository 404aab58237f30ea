"""Users' files, as `Events`."""
