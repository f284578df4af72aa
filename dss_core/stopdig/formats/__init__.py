"""Dig lists and field results as people save them, and sheets for the field."""
