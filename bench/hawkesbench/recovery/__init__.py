"""A user's recording, from events to summary and page."""
