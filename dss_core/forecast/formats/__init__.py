"""Scenarios as TOML, and simulated surveys as files."""
