"""Ranking anomalies from the most to the least like a munition."""
