"""Metrics, intervals, curves and tables: functions of the records alone."""
