"""Whole simulated projects, from the soundings to a stop."""
