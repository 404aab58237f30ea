"""Limits that no method can pass, and planning."""
