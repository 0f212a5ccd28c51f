"""Measures the timing noise that `cluster.jitter: typical` plays. It uses no scenario and no recording."""
